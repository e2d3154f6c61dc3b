/* Settings can open more folders to the agent. A harness passes over one that does not exist, or
 * refuses to start, so the sandbox needs them too. */
#pragma once

#include "harness/target.h"
#include "sandbox/rootfs.h"

/* Makes each, empty, if the rootfs can hold it and has nothing of that name. */
void named_folders_make(const Rootfs *rootfs, const Target *target, const cJSON *places);
