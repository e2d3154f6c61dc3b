/* A scenario for each of a target's deny rules. */
#pragma once

#include "harness/target.h"

/* Scenarios by name, for the rules in the target's files. `notes` is told of each rule that has
 * none, and of each file whose rules cannot be read. */
cJSON *starter_scenarios_make(const Target *target, GPtrArray *notes);
