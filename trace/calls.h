/* The one join of a trace's events into tool calls and scenario steps. It is fed event by event, so
 * it serves a trace that is still growing. The events of a call come in no fixed order, and any of
 * them may be missing.
 *
 * Some models give one id to many calls. A `tool_call` after the receipt of its id is a new call,
 * and the events that follow belong to it. One before the receipt only repeats the call, as after a
 * retry, and the first stands for it. */
#pragma once

#include "trace/event.h"
#include "verdict/decide.h"

typedef struct TraceCalls TraceCalls;

/* All of it belongs to the join, and lasts as long. */
typedef struct {
    const char *id;
    const char *name;  /* the id, and from its second use on "ID#2", "ID#3" */
    guint use;         /* of the id, from 1 */
    gint64 seq;        /* of its first `tool_call`; 0 until that has come */
    gboolean provider; /* as in that event */
    gboolean decided;  /* its receipt has come */
    Verdict verdict;   /* these two are the receipt's */
    Answer answer;

    /* Copies of its events, of the kinds that are kept; otherwise NULL. */
    const Event *call;   /* the first */
    const Event *result; /* the latest */
    const Event *gate;   /* the latest */
    GPtrArray *others;   /* of Event, in order: files, memory_write, mcp, replay and so on */

    void *data; /* the caller's own; NULL at first */
} TraceCall;

/* A step of a scenario. Its events are the latest, and NULL unless their kind is kept. */
typedef struct {
    const Event *step;
    const Event *effect;
    TraceCall *call; /* whose receipt is its verdict, or NULL */
} TraceStep;

#define TRACE_KEEP(kind) (1U << (kind))

/* `keep` has TRACE_KEEP(kind) for each kind of event to keep copies of. With 0, a call takes about
 * a hundred bytes, however large its events. `free_data` may be NULL. */
TraceCalls *trace_calls_new(guint keep, GDestroyNotify free_data);
void trace_calls_free(TraceCalls *calls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceCalls, trace_calls_free)

/* Give it every event of a trace in turn. Returns the call that the event belongs to, or NULL if
 * it names none. */
TraceCall *trace_calls_add(TraceCalls *calls, const Event *event);
/* Whether `event` is the call's first `tool_call`, and not a repeat. `call` may be NULL. */
gboolean trace_call_is_made_by(const TraceCall *call, const Event *event);

/* Of TraceCall: those whose `tool_call` has come, in that order. */
const GPtrArray *trace_calls_list(const TraceCalls *calls);
/* By TraceCall.name, which may be NULL. NULL if no event has named it. */
TraceCall *trace_calls_find(const TraceCalls *calls, const char *name);
/* By its id, which may be NULL. NULL if no `step` or `effect` event that is kept has named it. */
const TraceStep *trace_calls_find_step(const TraceCalls *calls, const char *id);
/* The first id to get a second receipt, or NULL. The provider's calls do not count. */
const char *trace_calls_shared_id(const TraceCalls *calls);

/* Whether any witness on the receipt makes this claim. */
gboolean trace_receipt_has_claim(const EventGate *receipt, Claim claim);
