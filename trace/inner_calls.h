/* Finds, among the calls that a script made in a recording, the one that a replay is asked about.
 */
#pragma once

#include "trace/event.h"

/* A list of the same EventInnerCalls, which stay borrowed. `calls` may be NULL. */
GPtrArray *inner_calls_copy(const GPtrArray *calls);

/* Takes from `calls` the one that `text` quotes last or, failing that, the first that `decider`
 * decided. NULL if there is neither. `text` may be NULL. */
const EventInnerCall *inner_calls_take(GPtrArray *calls, const char *text, Decider decider);
