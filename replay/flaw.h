/* Finds the replies that a trace does not hold as they were sent. */
#pragma once

#include "replay/recorded_exchange.h"

/* Sets the `flaw` of each such exchange. `events` are all of the trace's, and `is_cut` says that it
 * stops before its end. */
void flaw_mark_all(GPtrArray *exchanges, const GPtrArray *events, gboolean is_cut);
