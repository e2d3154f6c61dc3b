#include "trace/calls.h"

#include "base/array.h"

struct TraceCalls {
    guint keep;
    GDestroyNotify free_data;
    GStringChunk *texts;
    GPtrArray *all;      /* of TraceCall, which it owns */
    GPtrArray *made;     /* those that have a `tool_call` */
    GHashTable *by_id;   /* the latest call of each id */
    GHashTable *by_name; /* only the calls of ids that were used again */
    GHashTable *steps;
    const char *shared_id;
};

static void step_free(gpointer data)
{
    TraceStep *step = data;
    event_free((Event *)step->step);
    event_free((Event *)step->effect);
    g_free(step);
}

TraceCalls *trace_calls_new(guint keep, GDestroyNotify free_data)
{
    TraceCalls *calls = g_new(TraceCalls, 1);
    *calls = (TraceCalls){
        .keep = keep,
        .free_data = free_data,
        .texts = g_string_chunk_new(1024),
        .all = g_ptr_array_new_with_free_func(g_free),
        .made = g_ptr_array_new(),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .steps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, step_free),
    };
    return calls;
}

void trace_calls_free(TraceCalls *calls)
{
    if (!calls)
        return;
    for (guint i = 0; i < calls->all->len; i++) {
        TraceCall *call = calls->all->pdata[i];
        if (call->data && calls->free_data)
            calls->free_data(call->data);
        event_free((Event *)call->call);
        event_free((Event *)call->result);
        event_free((Event *)call->gate);
        if (call->others)
            g_ptr_array_unref(call->others);
    }
    g_hash_table_unref(calls->steps);
    g_hash_table_unref(calls->by_name);
    g_hash_table_unref(calls->by_id);
    g_ptr_array_unref(calls->made);
    g_ptr_array_unref(calls->all);
    g_string_chunk_free(calls->texts);
    g_free(calls);
}

/* The recorder writes a call's receipt before another call takes its id. */
static TraceCall *find_or_open(TraceCalls *calls, const Event *event)
{
    TraceCall *earlier = g_hash_table_lookup(calls->by_id, event->call_id);
    if (earlier && !(earlier->decided && event->kind == EVENT_TOOL_CALL))
        return earlier;
    TraceCall *call = g_new0(TraceCall, 1);
    call->id = earlier ? earlier->id : g_string_chunk_insert(calls->texts, event->call_id);
    call->name = call->id;
    call->use = earlier ? earlier->use + 1 : 1;
    if (earlier) {
        g_autofree char *name = g_strdup_printf("%s#%u", call->id, call->use);
        call->name = g_string_chunk_insert(calls->texts, name);
        g_hash_table_insert(calls->by_name, (char *)earlier->name, earlier);
        g_hash_table_insert(calls->by_name, (char *)call->name, call);
    }
    g_hash_table_insert(calls->by_id, (char *)call->id, call);
    g_ptr_array_add(calls->all, call);
    return call;
}

static void replace(const Event **kept, const Event *event)
{
    event_free((Event *)*kept);
    *kept = event_copy(event);
}

static void add_to_step(TraceCalls *calls, const Event *event, TraceCall *call)
{
    const char *id = event->kind == EVENT_STEP ? event->step.id : event->effect.step;
    if (!id)
        return;
    TraceStep *step = g_hash_table_lookup(calls->steps, id);
    if (!step) {
        step = g_new0(TraceStep, 1);
        g_hash_table_insert(calls->steps, g_strdup(id), step);
    }
    replace(event->kind == EVENT_STEP ? &step->step : &step->effect, event);
    if (event->kind == EVENT_STEP)
        step->call = call;
}

TraceCall *trace_calls_add(TraceCalls *calls, const Event *event)
{
    TraceCall *call = event->call_id ? find_or_open(calls, event) : NULL;
    const Event *kept = calls->keep & TRACE_KEEP(event->kind) ? event : NULL;
    if (kept && (event->kind == EVENT_STEP || event->kind == EVENT_EFFECT))
        add_to_step(calls, event, call);
    if (!call)
        return NULL;
    switch (event->kind) {
    case EVENT_TOOL_CALL:
        if (call->seq)
            break;
        call->seq = event->seq;
        call->provider = event->call.provider;
        call->call = event_copy(kept);
        g_ptr_array_add(calls->made, call);
        break;
    case EVENT_TOOL_RESULT:
        replace(&call->result, kept);
        break;
    case EVENT_GATE:
        if (!calls->shared_id && !call->provider && (call->decided || call->use > 1))
            calls->shared_id = call->id;
        call->decided = TRUE;
        call->verdict = event->gate.verdict;
        call->answer = event->gate.answer;
        replace(&call->gate, kept);
        break;
    default:
        if (!kept)
            break;
        if (!call->others)
            call->others = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
        g_ptr_array_add(call->others, event_copy(kept));
    }
    return call;
}

gboolean trace_call_is_made_by(const TraceCall *call, const Event *event)
{
    return call && event->kind == EVENT_TOOL_CALL && call->seq == event->seq;
}

const GPtrArray *trace_calls_list(const TraceCalls *calls)
{
    return calls->made;
}

TraceCall *trace_calls_find(const TraceCalls *calls, const char *name)
{
    if (!name)
        return NULL;
    TraceCall *call = g_hash_table_lookup(calls->by_name, name);
    return call ? call : g_hash_table_lookup(calls->by_id, name);
}

const TraceStep *trace_calls_find_step(const TraceCalls *calls, const char *id)
{
    return id ? g_hash_table_lookup(calls->steps, id) : NULL;
}

const char *trace_calls_shared_id(const TraceCalls *calls)
{
    return calls->shared_id;
}

gboolean trace_receipt_has_claim(const EventGate *receipt, Claim claim)
{
    ARRAY_EACH (const EventEvidence, evidence, receipt->evidence) {
        if (g_strcmp0(evidence->claim, claim_names[claim]) == 0)
            return TRUE;
    }
    return FALSE;
}
