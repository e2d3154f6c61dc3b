/* Turns a model's reply into events: the turn, its calls, and what the provider's own tools gave.
 */
#pragma once

#include "recorder/review.h"
#include "recorder/state.h"

/* Writes the `model_turn`. `review` is NULL unless the request was a reviewer's. */
void turn_events_write_turn(RecorderState *state, gint64 exchange, const TurnRequest *request,
                            const WireTurn *turn, const Review *review);
/* `first_byte_us` is when the reply began. A provider's call may get the id of its question. */
void turn_events_write_calls(RecorderState *state, gint64 exchange, WireTurn *turn,
                             gint64 first_byte_us);
/* Warns of each kind in the `unknown` of a request or a turn, once in a recording. */
void turn_events_warn_of_unknown(RecorderState *state, gint64 exchange, WireApi api,
                                 const GPtrArray *unknown);
