/* When each turn of a plot may be given. A replay has none of the model's latency, so left alone it
 * would overtake subagents and background commands that the recorded run had time to wait for.
 * Times are monotonic microseconds, passed in. */
#pragma once

#include "replay/plot.h"

/* No turn is held for longer. */
#define CUE_MAX_WAIT_US (25 * G_TIME_SPAN_SECOND)

typedef struct Cues Cues;

/* `plot` is borrowed. */
Cues *cues_new(const Plot *plot);
void cues_free(Cues *cues);

/* The thread's next turn, or NULL if it has had them all. */
const PlotTurn *cues_next(const Cues *cues, const PlotThread *thread);

/* The thread is asking for its next turn. */
void cues_note_request(Cues *cues, const PlotThread *thread);
gboolean cues_started(const Cues *cues, const PlotThread *thread);
/* A call of the thread's last turn has left something running. */
void cues_note_background(Cues *cues, const PlotThread *thread);

/* Whether the thread's next turn, asked for at `since_us`, is due: other threads have had the turns
 * that came before it or have kept it waiting too long, and what runs in the background has had the
 * time that it had in the recording. */
gboolean cues_due(Cues *cues, const PlotThread *thread, gint64 since_us, gint64 now_us);
/* The thread's next turn is given. */
void cues_advance(Cues *cues, const PlotThread *thread, gint64 now_us);
