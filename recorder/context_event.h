/* The `context` event: the model, the system prompt and the tools that a request offers. */
#pragma once

#include "recorder/state.h"

/* Writes the event, unless it would repeat the last one of this purpose. */
void context_event_write(RecorderState *state, gint64 exchange, Purpose purpose,
                         const WireRequest *request);
