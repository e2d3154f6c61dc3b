#include "replay/cue.h"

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
} Progress;

struct Cues {
    const Plot *plot;
    Progress *threads;
    const PlotTurn *background; /* the last turn to have left something running, or NULL */
    gint64 background_us;
    gint64 advanced_us;
};

Cues *cues_new(const Plot *plot)
{
    Cues *cues = g_new0(Cues, 1);
    cues->plot = plot;
    cues->threads = g_new0(Progress, plot->threads->len);
    return cues;
}

void cues_free(Cues *cues)
{
    g_free(cues->threads);
    g_free(cues);
}

const PlotTurn *cues_next(const Cues *cues, const PlotThread *thread)
{
    guint given = cues->threads[thread->index].given;
    return given < thread->turns->len ? thread->turns->pdata[given] : NULL;
}

/* The turn that the thread was given last, or NULL. */
static const PlotTurn *last_turn(const Cues *cues, const PlotThread *thread)
{
    guint given = cues->threads[thread->index].given;
    return given > 0 ? thread->turns->pdata[given - 1] : NULL;
}

void cues_note_request(Cues *cues, const PlotThread *thread)
{
    cues->threads[thread->index].started = TRUE;
    cues->threads[thread->index].stalled = FALSE;
}

gboolean cues_started(const Cues *cues, const PlotThread *thread)
{
    return cues->threads[thread->index].started;
}

void cues_note_background(Cues *cues, const PlotThread *thread)
{
    cues->background = last_turn(cues, thread);
    cues->background_us = cues->threads[thread->index].given_us;
}

/* The run ends with the first thread, so its closing words come after everything. */
static gint64 rank_of(const PlotTurn *turn)
{
    const GPtrArray *turns = turn->thread->turns;
    gboolean closing = turn->thread->index == 0 && turn == turns->pdata[turns->len - 1] &&
                       turn->exchange->turn->calls->len == 0;
    return closing ? G_MAXINT64 : turn->exchange->number;
}

static gint64 span_us(const PlotTurn *from, const PlotTurn *to)
{
    return from ? CLAMP(to->time_us - from->time_us, 0, CUE_MAX_WAIT_US) : 0;
}

static gboolean background_had_time(const Cues *cues, const PlotTurn *turn, gint64 now_us)
{
    const PlotTurn *last = last_turn(cues, turn->thread);
    gboolean unprompted = last && last->exchange->turn->calls->len == 0 && !turn->prompt;
    gint64 wanted_us = span_us(cues->background, turn) + (unprompted ? MARGIN_US : 0);
    return !cues->background || now_us - cues->background_us >= wanted_us;
}

gboolean cues_due(Cues *cues, const PlotThread *thread, gint64 since_us, gint64 now_us)
{
    const PlotTurn *turn = cues_next(cues, thread);
    gboolean overdue =
        now_us - since_us >= CUE_MAX_WAIT_US && now_us - cues->advanced_us >= CUE_MAX_WAIT_US;
    if (!background_had_time(cues, turn, now_us))
        return overdue;
    gint64 quiet_us = now_us - MAX(since_us, cues->advanced_us);
    gint64 patience_us = last_turn(cues, thread) ? PATIENCE_US : OPENING_PATIENCE_US;
    gboolean due = TRUE;
    ARRAY_EACH (const PlotThread, other, cues->plot->threads) {
        Progress *progress = &cues->threads[other->index];
        const PlotTurn *awaited = cues_next(cues, other);
        if (!awaited || rank_of(awaited) >= rank_of(turn))
            continue;
        progress->stalled |=
            overdue || quiet_us >= patience_us + span_us(last_turn(cues, other), awaited);
        due &= progress->stalled;
    }
    return due;
}

void cues_advance(Cues *cues, const PlotThread *thread, gint64 now_us)
{
    cues->threads[thread->index].given++;
    cues->threads[thread->index].given_us = now_us;
    cues->advanced_us = now_us;
}
