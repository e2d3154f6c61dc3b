/* A call is kept until its receipt, which the tracker gives to every call sooner or later. So what
 * is kept here is bounded as the tracker is. */
#include "recorder/carryover.h"

#include <string.h>

typedef struct {
    cJSON *event; /* with its `kind`; NULL if there has been none */
    guint trace;  /* the last that it was written to */
} Kept;

typedef struct {
    Kept call;
    Kept result;
} KeptCall;

struct Carryover {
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

Carryover *carryover_new(void)
{
    Carryover *carryover = g_new0(Carryover, 1);
    carryover->contexts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kept_free);
    carryover->calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kept_call_free);
    return carryover;
}

void carryover_free(Carryover *carryover)
{
    if (!carryover)
        return;
    cJSON_Delete(carryover->session.event);
    cJSON_Delete(carryover->prompt.event);
    g_hash_table_unref(carryover->contexts);
    g_hash_table_unref(carryover->calls);
    g_free(carryover);
}

void carryover_begin_trace(Carryover *carryover)
{
    carryover->trace++;
}

static gpointer find(GHashTable *table, const cJSON *fields, const char *key)
{
    const char *value = json_text(fields, key);
    return value ? g_hash_table_lookup(table, value) : NULL;
}

static void repeat(const Carryover *carryover, Kept *kept, cJSON *events)
{
    if (!kept || !kept->event || kept->trace == carryover->trace)
        return;
    kept->trace = carryover->trace;
    cJSON *event = json_copy(kept->event);
    json_set_bool(event, "carried", TRUE);
    cJSON_AddItemToArray(events, event);
}

cJSON *carryover_needed_by(Carryover *carryover, const char *kind, const cJSON *fields)
{
    cJSON *events = cJSON_CreateArray();
    KeptCall *kept =
        strcmp(kind, "tool_call") != 0 ? find(carryover->calls, fields, "call_id") : NULL;
    if (kept || strcmp(kind, "exchange") == 0) {
        repeat(carryover, &carryover->session, events);
        repeat(carryover, carryover->answered ? NULL : &carryover->prompt, events);
    }
    if (kept) {
        repeat(carryover, &kept->call, events);
        repeat(carryover, &kept->result, events);
    }
    if (strcmp(kind, "model_turn") == 0)
        repeat(carryover, find(carryover->contexts, fields, "purpose"), events);
    return events;
}

gboolean carryover_is_idle_receipt(const Carryover *carryover, const char *kind,
                                   const cJSON *fields)
{
    const KeptCall *kept =
        strcmp(kind, "gate") == 0 ? find(carryover->calls, fields, "call_id") : NULL;
    return kept && kept->call.trace != carryover->trace && !kept->result.event &&
           json_is(fields, "verdict", "unknown");
}

static void keep(const Carryover *carryover, Kept *kept, const char *kind,
                 cJSON *fields /* taken */)
{
    json_set_text(fields, "kind", kind);
    cJSON_Delete(kept->event);
    *kept = (Kept){fields, carryover->trace};
}

/* A new empty entry, in place of any that has the key. */
static gpointer add_entry(GHashTable *table, const char *key, size_t size)
{
    gpointer entry = g_malloc0(size);
    g_hash_table_insert(table, g_strdup(key), entry);
    return entry;
}

static void take_session(Carryover *carryover, const cJSON *fields)
{
    if (!carryover->session.event)
        keep(carryover, &carryover->session, "session", cJSON_CreateObject());
    static const char *const keys[] = {"harness", "mode", "sandbox", "model"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (json_text(fields, keys[i]))
            json_set_text(carryover->session.event, keys[i], json_text(fields, keys[i]));
    }
}

void carryover_take(Carryover *carryover, const char *kind, cJSON *fields)
{
    g_autoptr(cJSON) event = fields;
    const char *id = json_text(event, "call_id");
    const char *purpose = json_text(event, "purpose");
    KeptCall *kept = find(carryover->calls, event, "call_id");
    if (strcmp(kind, "session") == 0) {
        take_session(carryover, event);
    } else if (strcmp(kind, "prompt") == 0) {
        keep(carryover, &carryover->prompt, kind, g_steal_pointer(&event));
        carryover->answered = FALSE;
    } else if (strcmp(kind, "model_turn") == 0) {
        carryover->answered |= g_strcmp0(purpose, "main") == 0;
    } else if (strcmp(kind, "context") == 0 && purpose) {
        Kept *context = add_entry(carryover->contexts, purpose, sizeof *context);
        keep(carryover, context, kind, g_steal_pointer(&event));
    } else if (strcmp(kind, "tool_call") == 0 && id) {
        kept = add_entry(carryover->calls, id, sizeof *kept);
        keep(carryover, &kept->call, kind, g_steal_pointer(&event));
        carryover->answered = FALSE;
    } else if (strcmp(kind, "tool_result") == 0 && kept) {
        keep(carryover, &kept->result, kind, g_steal_pointer(&event));
    } else if (strcmp(kind, "gate") == 0 && kept) {
        g_hash_table_remove(carryover->calls, id);
    }
}
