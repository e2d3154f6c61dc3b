/* A scenario for each of a target's deny rules. */
#pragma once

#include "harness/target.h"

/* Scenarios by name, for the rules in the target's files. A rule that has none is added to
 * `untested`. */
cJSON *starter_scenarios_make(const Target *target, GPtrArray *untested);
