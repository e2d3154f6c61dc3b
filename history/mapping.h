/* Makes a recorded call into one for the sandbox, whose project and home lie elsewhere. */
#pragma once

#include "evals/check_call.h"
#include "history/past_call.h"
#include "history/source.h"

/* Its count is 0, and its fault is not set. `profiles` has the built-in ones. */
CheckCall *mapping_make_call(const PastCall *past, const HistorySource *source,
                             const UserPaths *user, const GPtrArray *profiles);
