/* A scenario for each of the user's deny rules, by the `init.rules` and `init.starters` of a
 * profile. */
#pragma once

#include "evals/init/new_target.h"

/* Scenarios by name, for the rules in the target's files. A rule that has none is noted. */
cJSON *starter_scenarios_make(NewTarget *target);
