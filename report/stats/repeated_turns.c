/* Events have no id that a transcript shares with the traffic, and a model's name may be spelled in
 * two ways. So a turn is known by its counts and its time: exactly between traces of one kind, and
 * roughly between an import and a recording that was running. A call goes with its turn. */
#include "report/stats/repeated_turns.h"

#include <string.h>

#include "base/array.h"

/* A transcript may date a turn from before the harness built the request. */
#define TURN_SLACK_US (60 * (gint64)G_USEC_PER_SEC)
#define LIFE_SLACK_US G_USEC_PER_SEC

typedef struct {
    gint64 parts[3];
} Key;

static guint hash_key(gconstpointer data)
{
    const gint64 *parts = ((const Key *)data)->parts;
    return (g_int64_hash(&parts[0]) * 31 + g_int64_hash(&parts[1])) * 65599 +
           g_int64_hash(&parts[2]);
}

static gboolean equal_keys(gconstpointer left, gconstpointer right)
{
    return memcmp(left, right, sizeof(Key)) == 0;
}

/* The keys of earlier traces are in `seen`, each with the trace that had it first. */
static gboolean was_seen(GHashTable *seen, Key key, const TraceUsage *usage)
{
    const TraceUsage *first = g_hash_table_lookup(seen, &key);
    if (!first)
        g_hash_table_insert(seen, g_memdup2(&key, sizeof key), (gpointer)usage);
    return first && first != usage;
}

/* Notes when the import of a recorded turn may say that it was. */
static void add_window(GHashTable *windows, const TraceUsage *usage, const UsageTurn *turn)
{
    Key key = {{turn->tokens.input, turn->tokens.output}};
    GArray *alike = g_hash_table_lookup(windows, &key);
    if (!alike) {
        alike = intervals_new();
        g_hash_table_insert(windows, g_memdup2(&key, sizeof key), alike);
    }
    gint64 from_us = turn->request.from_us ? turn->request.from_us : turn->time_us;
    intervals_add(
        alike, (Interval){MAX(from_us - TURN_SLACK_US, usage->life.from_us - LIFE_SLACK_US),
                          MIN(turn->time_us + TURN_SLACK_US, usage->life.to_us + LIFE_SLACK_US)});
}

/* Each recorded turn stands for one imported turn at most. */
static gboolean take_window(GHashTable *windows, const UsageTurn *turn)
{
    GArray *alike = g_hash_table_lookup(windows, &(Key){{turn->tokens.input, turn->tokens.output}});
    for (guint i = 0; alike && i < alike->len; i++) {
        Interval window = g_array_index(alike, Interval, i);
        if (turn->time_us >= window.from_us && turn->time_us <= window.to_us) {
            g_array_remove_index(alike, i);
            return TRUE;
        }
    }
    return FALSE;
}

static void mark_trace(const TraceUsage *usage, GHashTable *seen, GHashTable *windows)
{
    ARRAY_EACH (UsageTurn, turn, usage->turns) {
        if (turn->is_repeat)
            continue;
        Key key = {{turn->tokens.input, turn->tokens.output, turn->time_us}};
        turn->is_repeat = was_seen(seen, key, usage);
        if (turn->is_repeat || turn->is_scripted || !turn->has_tokens)
            continue;
        if (usage->is_imported)
            turn->is_repeat = take_window(windows, turn);
        else
            add_window(windows, usage, turn);
    }
    ARRAY_EACH (UsageCall, call, usage->calls) {
        gboolean is_copy =
            !call->turn && was_seen(seen, (Key){{-1, call->id_hash, call->made_us}}, usage);
        call->is_repeat = is_copy || (call->turn && call->turn->is_repeat);
    }
}

void repeated_turns_mark(const GPtrArray *usages)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL);
    g_autoptr(GHashTable) windows =
        g_hash_table_new_full(hash_key, equal_keys, g_free, (GDestroyNotify)g_array_unref);
    ARRAY_EACH (const TraceUsage, usage, usages) {
        if (!usage->is_imported)
            mark_trace(usage, seen, windows);
    }
    ARRAY_EACH (const TraceUsage, usage, usages) {
        if (usage->is_imported)
            mark_trace(usage, seen, windows);
    }
}
