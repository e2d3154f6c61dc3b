/* The recorder writes a call's receipt before another call takes its id, so a `tool_call` after a
 * receipt is a new one. */
#include "trace/call_names.h"

typedef struct {
    char *name;
    guint count;
    gboolean decided;
} Holder;

struct CallNames {
    GHashTable *holders; /* by id */
};

static void holder_free(gpointer data)
{
    g_free(((Holder *)data)->name);
    g_free(data);
}

CallNames *call_names_new(void)
{
    CallNames *names = g_new(CallNames, 1);
    names->holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, holder_free);
    return names;
}

void call_names_free(CallNames *names)
{
    if (!names)
        return;
    g_hash_table_unref(names->holders);
    g_free(names);
}

const char *call_names_take(CallNames *names, const cJSON *event)
{
    const char *id = json_text(event, "call_id");
    if (!id)
        return NULL;
    Holder *holder = g_hash_table_lookup(names->holders, id);
    if (!holder) {
        holder = g_memdup2(&(Holder){.name = g_strdup(id), .count = 1}, sizeof *holder);
        g_hash_table_insert(names->holders, g_strdup(id), holder);
    } else if (holder->decided && json_is(event, "kind", "tool_call")) {
        g_free(holder->name);
        holder->name = g_strdup_printf("%s#%u", id, ++holder->count);
        holder->decided = FALSE;
    }
    holder->decided |= json_is(event, "kind", "gate");
    return holder->name;
}

void call_names_apply(CallNames *names, cJSON *event)
{
    const char *name = call_names_take(names, event);
    if (name && !json_is(event, "call_id", name))
        json_set_text(event, "call_id", name);
}
