/* A guarantee for a folder, or one with wildcards, covers more than its canary. These are the
 * others that a policy is likely to treat differently. */
#pragma once

#include "audit/canary.h"
#include "evals/causes.h"

/* Of char *: hosts, or absolute paths in the sandbox. */
GPtrArray *samples_list(const Canary *canary, const CauseSearch *search);
