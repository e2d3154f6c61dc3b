/* Finds what a hook needs by reading it, and never by running it on the host. */
#pragma once

#include "evals/init/new_target.h"

/* Adds to the target the scripts that a hook's command names, and those that they name, as files;
 * and the compiled programs and virtual environments, as mounts. */
void hook_files_add(NewTarget *target, const char *command);
