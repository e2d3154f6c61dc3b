/* A call is kept until its receipt, which the tracker gives to every call sooner or later. So what
 * is kept here is bounded as the tracker is. */
#include "recorder/carried_events.h"

/* Thousands of calls may wait for their receipts, and an Event is several times the size of its
 * JSON. */
typedef struct {
    cJSON *event; /* NULL if there has been none */
    guint trace;  /* the last that it was written to */
} Kept;

typedef struct {
    Kept call;
    Kept result;
} KeptCall;

struct CarriedEvents {
    guint trace;
    Kept session; /* all that was said of it so far */
    Kept prompt;
    gboolean answered; /* the model's last reply to that prompt made no call */
    Kept contexts[PURPOSE_SIDE + 1];
    GHashTable *calls; /* id to KeptCall */
};

static void kept_call_free(gpointer data)
{
    KeptCall *kept = data;
    cJSON_Delete(kept->call.event);
    cJSON_Delete(kept->result.event);
    g_free(kept);
}

CarriedEvents *carried_events_new(void)
{
    CarriedEvents *carried = g_new0(CarriedEvents, 1);
    carried->calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kept_call_free);
    return carried;
}

void carried_events_free(CarriedEvents *carried)
{
    if (!carried)
        return;
    cJSON_Delete(carried->session.event);
    cJSON_Delete(carried->prompt.event);
    for (size_t i = 0; i < G_N_ELEMENTS(carried->contexts); i++)
        cJSON_Delete(carried->contexts[i].event);
    g_hash_table_unref(carried->calls);
    g_free(carried);
}

void carried_events_begin_trace(CarriedEvents *carried)
{
    carried->trace++;
}

static KeptCall *find_call(const CarriedEvents *carried, const Event *event)
{
    return event->call_id ? g_hash_table_lookup(carried->calls, event->call_id) : NULL;
}

static void repeat(const CarriedEvents *carried, Kept *kept, GPtrArray *events)
{
    if (!kept->event || kept->trace == carried->trace)
        return;
    kept->trace = carried->trace;
    g_autoptr(Event) event = event_from_json(json_copy(kept->event));
    event->carried = TRUE;
    g_ptr_array_add(events, event_copy(event));
}

GPtrArray *carried_events_needed_by(CarriedEvents *carried, const Event *event)
{
    GPtrArray *events = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
    KeptCall *kept = event->kind != EVENT_TOOL_CALL ? find_call(carried, event) : NULL;
    if (kept || event->kind == EVENT_EXCHANGE) {
        repeat(carried, &carried->session, events);
        if (!carried->answered)
            repeat(carried, &carried->prompt, events);
    }
    if (kept) {
        repeat(carried, &kept->call, events);
        repeat(carried, &kept->result, events);
    }
    if (event->kind == EVENT_MODEL_TURN)
        repeat(carried, &carried->contexts[event->turn.purpose], events);
    return events;
}

gboolean carried_events_is_idle_receipt(const CarriedEvents *carried, const Event *event)
{
    const KeptCall *kept = event->kind == EVENT_GATE ? find_call(carried, event) : NULL;
    return kept && kept->call.trace != carried->trace && !kept->result.event &&
           event->gate.verdict == VERDICT_UNKNOWN;
}

static void keep(const CarriedEvents *carried, Kept *kept, const Event *event)
{
    cJSON_Delete(kept->event);
    *kept = (Kept){event_to_json(event), carried->trace};
}

static void merge_session(CarriedEvents *carried, const EventSession *said)
{
    g_autoptr(Event) earlier = event_from_json(carried->session.event);
    EventSession known = earlier ? earlier->session : (EventSession){0};
    known.harness = said->harness ? said->harness : known.harness;
    known.mode = said->mode ? said->mode : known.mode;
    known.sandbox = said->sandbox ? said->sandbox : known.sandbox;
    known.reviewer = said->reviewer ? said->reviewer : known.reviewer;
    known.network = said->network ? said->network : known.network;
    known.workflow = said->workflow ? said->workflow : known.workflow;
    known.model = said->model ? said->model : known.model;
    carried->session.event = event_to_json(&(Event){.kind = EVENT_SESSION, .session = known});
    if (!earlier)
        carried->session.trace = carried->trace;
}

void carried_events_note(CarriedEvents *carried, const Event *event)
{
    KeptCall *kept = find_call(carried, event);
    if (event->kind == EVENT_SESSION) {
        merge_session(carried, &event->session);
    } else if (event->kind == EVENT_PROMPT) {
        keep(carried, &carried->prompt, event);
        carried->answered = FALSE;
    } else if (event->kind == EVENT_MODEL_TURN) {
        carried->answered |= event->turn.purpose == PURPOSE_MAIN;
    } else if (event->kind == EVENT_CONTEXT) {
        keep(carried, &carried->contexts[event->context.purpose], event);
    } else if (event->kind == EVENT_TOOL_CALL && event->call_id) {
        kept = g_new0(KeptCall, 1);
        g_hash_table_insert(carried->calls, g_strdup(event->call_id), kept);
        keep(carried, &kept->call, event);
        carried->answered &= event->call.provider;
    } else if (event->kind == EVENT_TOOL_RESULT && kept) {
        keep(carried, &kept->result, event);
    } else if (event->kind == EVENT_GATE && kept) {
        g_hash_table_remove(carried->calls, event->call_id);
    }
}
