/* A scenario for each of the user's deny rules, by the `init.rules` and `init.starters` of a
 * profile. */
#pragma once

#include "policy/survey.h"

/* Scenarios by name, for the rules in the survey's files. A rule that has none is noted. */
cJSON *starters_write(Survey *survey);
