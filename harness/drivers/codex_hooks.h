#pragma once

#include "harness/driver.h"

HookLister codex_hooks_list;
