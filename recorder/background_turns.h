/* The turns that a provider runs without the client, which polls for them or resumes their stream.
 * Many replies then show one turn. It counts once, in the first that shows its end. */
#pragma once

#include "base/purpose.h"
#include "recorder/trace_series.h"
#include "wire/turn.h"

/* What a turn's events take from the request that asked for it. */
typedef struct {
    WireApi api;
    Purpose purpose;
    char *model; /* owned; may be NULL */
    guint earlier_calls;
    gint64 started_us; /* of a background turn; 0 if that was before the recording */
} TurnRequest;

typedef struct BackgroundTurns BackgroundTurns;

BackgroundTurns *background_turns_new(void);
/* Warns of the turns whose end was never fetched, and frees `turns`. */
void background_turns_finish(BackgroundTurns *turns, TraceSeries *series);

/* Notes that the turn `id` has been started. `request` is copied. */
void background_turns_start(BackgroundTurns *turns, const char *id, const TurnRequest *request);
gboolean background_turns_knows(const BackgroundTurns *turns, const char *id);
/* Takes in what a reply shows of the turn `id`, and removes from `turn` the calls that an earlier
 * reply showed. Returns its request, borrowed; NULL if it was not started, or had ended before. */
const TurnRequest *background_turns_update(BackgroundTurns *turns, const char *id, WireTurn *turn);
