/* Asks Codex for the hooks that it finds. */
#pragma once

#include "harness/driver.h"

HookLister codex_hooks_list;
