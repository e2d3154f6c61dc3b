/* Finds what a hook needs by reading it, and never by running it on the host. */
#pragma once

#include "harness/policy_copy.h"

/* Adds to the copy the scripts that hooks and scripts among `files` (text by path) name, and those
 * that they name, as files; and the compiled programs and virtual environments, as mounts. */
void hook_files_add(PolicyCopy *copy, const cJSON *files);
