/* Tells a call that failed for want of something in Gatepost's sandbox from a changed decision. */
#pragma once

#include "replay/rerun/script.h"

/* Why the sandbox made `call` fail where the recorded one did not, as a static string; or NULL.
 * `marker` is the profile's for the new `result`, or NULL. */
const char *sandbox_failure_find(const ReplayCall *call, const WireResult *result,
                                 const Marker *marker);
