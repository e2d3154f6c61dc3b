#pragma once

#include "harness/hook.h"

HookLister codex_hooks_list;
