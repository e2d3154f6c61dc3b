/* A model in the gate. Its opinion goes on the receipt, but is no witness: whether the harness
 * followed it shows elsewhere. */
#pragma once

#include "recorder/call_tracker.h"

typedef struct Review Review;

/* `rule` is the one of the profile's `purposes` that `request` fits. It is borrowed. */
Review *review_new(const PurposeRule *rule, const WireRequest *request);
void review_free(Review *review);

/* Reads the reviewer's answer from its `model_turn` event, for the call that it was asked about. */
void review_conclude(const Review *review, const Event *turn, CallTracker *tracker);

/* Notes what the provider's own check said of `call` in the same reply, if anything. */
void review_note_inline(const WireCall *call, gint64 exchange, CallTracker *tracker);
