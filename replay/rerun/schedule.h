/* When each turn of a script may be given. A replay has none of the model's latency, so left alone
 * it would overtake subagents and background commands that the recorded run had time to wait for.
 * Times are monotonic microseconds, passed in. */
#pragma once

#include "replay/rerun/script.h"

/* No turn is held for longer. */
#define SCHEDULE_MAX_WAIT_US (25 * G_TIME_SPAN_SECOND)

typedef struct Schedule Schedule;

/* `script` is borrowed. */
Schedule *schedule_new(const ReplayScript *script);
void schedule_free(Schedule *schedule);

/* The thread's next turn, or NULL if it has had them all. */
const ReplayTurn *schedule_next(const Schedule *schedule, const ReplayThread *thread);

/* The thread is asking for its next turn. */
void schedule_note_request(Schedule *schedule, const ReplayThread *thread);
gboolean schedule_started(const Schedule *schedule, const ReplayThread *thread);
/* A call of the thread's last turn has left something running. */
void schedule_note_background(Schedule *schedule, const ReplayThread *thread);

/* Whether the thread's next turn, asked for at `since_us`, is due: other threads have had the turns
 * that came before it or have kept it waiting too long, and what runs in the background has had the
 * time that it had in the recording. */
gboolean schedule_due(Schedule *schedule, const ReplayThread *thread, gint64 since_us,
                      gint64 now_us);
/* The thread's next turn is given. */
void schedule_advance(Schedule *schedule, const ReplayThread *thread, gint64 now_us);
