/* Asks a harness which of the rules that a file computes fit a command. */
#pragma once

#include "harness/target.h"
#include "scenario/scenario.h"

/* Each rule as the profile's `which` words it. Empty if the step is no command, the profile has no
 * way to ask, or no rule fits. NULL if the harness could not be asked. The target is installed. */
GStrv computed_rules_find(const Target *target, const PolicyFile *file, const Step *step,
                          GError **error);
