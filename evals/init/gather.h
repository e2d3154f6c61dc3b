/* Finds what a hook needs by reading it, and never by running it on the host. */
#pragma once

#include "policy/survey.h"

/* Adds to the survey the scripts that a hook's command names, and those that they name, as files;
 * and the compiled programs and virtual environments, as mounts. */
void gather_hook(Survey *survey, const char *command);
