/* Finds what is new in a request, which mostly repeats the one before it. */
#pragma once

#include "recorder/state.h"

/* Writes the `tool_result`, `session`, `context` and `prompt` events that `request` gives cause
 * for. A driven recording also keeps the markers of its results. */
void request_events_write(RecorderState *state, gint64 exchange, Purpose purpose,
                          const WireRequest *request);
