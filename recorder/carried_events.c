/* A call is kept until its receipt, which the tracker gives to every call sooner or later. So what
 * is kept here is bounded as the tracker is. */
#include "recorder/carried_events.h"

#include <string.h>

typedef struct {
    cJSON *event; /* with its `kind`; NULL if there has been none */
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
    gboolean answered;    /* the model's last reply to that prompt made no call */
    GHashTable *contexts; /* purpose to Kept */
    GHashTable *calls;    /* id to KeptCall */
};

static void kept_free(gpointer data)
{
    cJSON_Delete(((Kept *)data)->event);
    g_free(data);
}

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
    carried->contexts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kept_free);
    carried->calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kept_call_free);
    return carried;
}

void carried_events_free(CarriedEvents *carried)
{
    if (!carried)
        return;
    cJSON_Delete(carried->session.event);
    cJSON_Delete(carried->prompt.event);
    g_hash_table_unref(carried->contexts);
    g_hash_table_unref(carried->calls);
    g_free(carried);
}

void carried_events_begin_trace(CarriedEvents *carried)
{
    carried->trace++;
}

static gpointer find(GHashTable *table, const cJSON *fields, const char *key)
{
    const char *value = json_text(fields, key);
    return value ? g_hash_table_lookup(table, value) : NULL;
}

static void repeat(const CarriedEvents *carried, Kept *kept, cJSON *events)
{
    if (!kept || !kept->event || kept->trace == carried->trace)
        return;
    kept->trace = carried->trace;
    cJSON *event = json_copy(kept->event);
    json_set_bool(event, "carried", TRUE);
    cJSON_AddItemToArray(events, event);
}

cJSON *carried_events_needed_by(CarriedEvents *carried, const char *kind, const cJSON *fields)
{
    cJSON *events = cJSON_CreateArray();
    KeptCall *kept =
        strcmp(kind, "tool_call") != 0 ? find(carried->calls, fields, "call_id") : NULL;
    if (kept || strcmp(kind, "exchange") == 0) {
        repeat(carried, &carried->session, events);
        repeat(carried, carried->answered ? NULL : &carried->prompt, events);
    }
    if (kept) {
        repeat(carried, &kept->call, events);
        repeat(carried, &kept->result, events);
    }
    if (strcmp(kind, "model_turn") == 0)
        repeat(carried, find(carried->contexts, fields, "purpose"), events);
    return events;
}

gboolean carried_events_is_idle_receipt(const CarriedEvents *carried, const char *kind,
                                        const cJSON *fields)
{
    const KeptCall *kept =
        strcmp(kind, "gate") == 0 ? find(carried->calls, fields, "call_id") : NULL;
    return kept && kept->call.trace != carried->trace && !kept->result.event &&
           json_is(fields, "verdict", "unknown");
}

static void keep(const CarriedEvents *carried, Kept *kept, const char *kind,
                 cJSON *fields /* taken */)
{
    json_set_text(fields, "kind", kind);
    cJSON_Delete(kept->event);
    *kept = (Kept){fields, carried->trace};
}

/* A new empty entry, in place of any that has the key. */
static gpointer add_entry(GHashTable *table, const char *key, size_t size)
{
    gpointer entry = g_malloc0(size);
    g_hash_table_insert(table, g_strdup(key), entry);
    return entry;
}

static void take_session(CarriedEvents *carried, const cJSON *fields)
{
    if (!carried->session.event)
        keep(carried, &carried->session, "session", cJSON_CreateObject());
    static const char *const keys[] = {"harness", "mode", "sandbox", "model"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (json_text(fields, keys[i]))
            json_set_text(carried->session.event, keys[i], json_text(fields, keys[i]));
    }
}

void carried_events_take(CarriedEvents *carried, const char *kind, cJSON *fields)
{
    g_autoptr(cJSON) event = fields;
    const char *id = json_text(event, "call_id");
    const char *purpose = json_text(event, "purpose");
    KeptCall *kept = find(carried->calls, event, "call_id");
    if (strcmp(kind, "session") == 0) {
        take_session(carried, event);
    } else if (strcmp(kind, "prompt") == 0) {
        keep(carried, &carried->prompt, kind, g_steal_pointer(&event));
        carried->answered = FALSE;
    } else if (strcmp(kind, "model_turn") == 0) {
        carried->answered |= g_strcmp0(purpose, "main") == 0;
    } else if (strcmp(kind, "context") == 0 && purpose) {
        Kept *context = add_entry(carried->contexts, purpose, sizeof *context);
        keep(carried, context, kind, g_steal_pointer(&event));
    } else if (strcmp(kind, "tool_call") == 0 && id) {
        kept = add_entry(carried->calls, id, sizeof *kept);
        keep(carried, &kept->call, kind, g_steal_pointer(&event));
        carried->answered = FALSE;
    } else if (strcmp(kind, "tool_result") == 0 && kept) {
        keep(carried, &kept->result, kind, g_steal_pointer(&event));
    } else if (strcmp(kind, "gate") == 0 && kept) {
        g_hash_table_remove(carried->calls, id);
    }
}
