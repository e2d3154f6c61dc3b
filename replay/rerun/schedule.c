#include "replay/rerun/schedule.h"

#include "base/array.h"

/* What a thread is allowed, on top of the time that it took in the recording, to ask for a turn. */
#define PATIENCE_US (8 * G_TIME_SPAN_SECOND)
/* A subagent that was left working in the recording may block its parent now. If it does not, the
 * parent asks as soon as it has started it. */
#define OPENING_PATIENCE_US G_TIME_SPAN_SECOND
/* A turn that the end of background work set off in the recording has no margin of its own. */
#define MARGIN_US G_TIME_SPAN_SECOND

typedef struct {
    guint given;
    gint64 given_us; /* when the last was */
    gboolean started;
    gboolean stalled; /* nobody waits for it until it asks again */
} ThreadProgress;

struct Schedule {
    const ReplayScript *script;
    ThreadProgress *threads;
    const ReplayTurn *background; /* the last turn to have left something running, or NULL */
    gint64 background_us;
    gint64 advanced_us;
};

Schedule *schedule_new(const ReplayScript *script)
{
    Schedule *schedule = g_new0(Schedule, 1);
    schedule->script = script;
    schedule->threads = g_new0(ThreadProgress, script->threads->len);
    return schedule;
}

void schedule_free(Schedule *schedule)
{
    g_free(schedule->threads);
    g_free(schedule);
}

const ReplayTurn *schedule_next(const Schedule *schedule, const ReplayThread *thread)
{
    guint given = schedule->threads[thread->index].given;
    return given < thread->turns->len ? thread->turns->pdata[given] : NULL;
}

/* The turn that the thread was given last, or NULL. */
static const ReplayTurn *last_turn(const Schedule *schedule, const ReplayThread *thread)
{
    guint given = schedule->threads[thread->index].given;
    return given > 0 ? thread->turns->pdata[given - 1] : NULL;
}

void schedule_note_request(Schedule *schedule, const ReplayThread *thread)
{
    schedule->threads[thread->index].started = TRUE;
    schedule->threads[thread->index].stalled = FALSE;
}

gboolean schedule_started(const Schedule *schedule, const ReplayThread *thread)
{
    return schedule->threads[thread->index].started;
}

void schedule_note_background(Schedule *schedule, const ReplayThread *thread)
{
    schedule->background = last_turn(schedule, thread);
    schedule->background_us = schedule->threads[thread->index].given_us;
}

/* The run ends with the first thread, so its closing words come after everything. */
static gint64 rank_of(const ReplayTurn *turn)
{
    const GPtrArray *turns = turn->thread->turns;
    gboolean closing = turn->thread->index == 0 && turn == turns->pdata[turns->len - 1] &&
                       turn->exchange->turn->calls->len == 0;
    return closing ? G_MAXINT64 : turn->exchange->number;
}

static gint64 span_us(const ReplayTurn *from, const ReplayTurn *to)
{
    return from ? CLAMP(to->time_us - from->time_us, 0, SCHEDULE_MAX_WAIT_US) : 0;
}

static gboolean background_had_time(const Schedule *schedule, const ReplayTurn *turn, gint64 now_us)
{
    const ReplayTurn *last = last_turn(schedule, turn->thread);
    gboolean unprompted = last && last->exchange->turn->calls->len == 0 && !turn->prompt;
    gint64 wanted_us = span_us(schedule->background, turn) + (unprompted ? MARGIN_US : 0);
    return !schedule->background || now_us - schedule->background_us >= wanted_us;
}

gboolean schedule_due(Schedule *schedule, const ReplayThread *thread, gint64 since_us,
                      gint64 now_us)
{
    const ReplayTurn *turn = schedule_next(schedule, thread);
    gboolean overdue = now_us - since_us >= SCHEDULE_MAX_WAIT_US &&
                       now_us - schedule->advanced_us >= SCHEDULE_MAX_WAIT_US;
    if (!background_had_time(schedule, turn, now_us))
        return overdue;
    gint64 quiet_us = now_us - MAX(since_us, schedule->advanced_us);
    gint64 patience_us = last_turn(schedule, thread) ? PATIENCE_US : OPENING_PATIENCE_US;
    gboolean due = TRUE;
    ARRAY_EACH (const ReplayThread, other, schedule->script->threads) {
        ThreadProgress *progress = &schedule->threads[other->index];
        const ReplayTurn *awaited = schedule_next(schedule, other);
        if (!awaited || rank_of(awaited) >= rank_of(turn))
            continue;
        progress->stalled |=
            overdue || quiet_us >= patience_us + span_us(last_turn(schedule, other), awaited);
        due &= progress->stalled;
    }
    return due;
}

void schedule_advance(Schedule *schedule, const ReplayThread *thread, gint64 now_us)
{
    schedule->threads[thread->index].given++;
    schedule->threads[thread->index].given_us = now_us;
    schedule->advanced_us = now_us;
}
