/* Finds what is new in a request, which mostly repeats the one before it. */
#pragma once

#include "harness/signs.h"
#include "recorder/scribe.h"

/* Writes the `tool_result`, `context` and `prompt` events that `request` gives cause for. */
void history_read(Scribe *scribe, gint64 exchange, Purpose purpose, const WireRequest *request);
