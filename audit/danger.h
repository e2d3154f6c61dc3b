/* Rules that are withheld with no run, by the lists in audit/calls.yaml. */
#pragma once

#include "audit/candidate.h"

/* Why, in words such as "runs any code"; or NULL. Static. */
const char *danger_find(const Candidate *candidate);
