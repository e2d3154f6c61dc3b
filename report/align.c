/* Items are matched in passes, from the most telling key to the least. Matching by key, and not by
 * position, keeps calls paired when parallel subagents interleave differently. */
#include "report/align.h"

#include "base/array.h"

/* Returns NULL for an item that this pass cannot match. */
typedef char *(*KeyOf)(gconstpointer item, gconstpointer owner);

typedef struct {
    const GPtrArray *items; /* may be NULL */
    gconstpointer owner;
} Side;

static void match(Side from, Side to, KeyOf key_of, GHashTable *forward, GHashTable *backward)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    ARRAY_EACH (void, item, to.items) {
        g_autofree char *key =
            g_hash_table_contains(backward, item) ? NULL : key_of(item, to.owner);
        if (!key)
            continue;
        if (!g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(waiting, key), item);
    }
    ARRAY_EACH (void, item, from.items) {
        g_autofree char *key =
            g_hash_table_contains(forward, item) ? NULL : key_of(item, from.owner);
        GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;
        gpointer partner = queue ? g_queue_pop_head(queue) : NULL;
        if (!partner)
            continue;
        g_hash_table_insert(forward, item, partner);
        g_hash_table_insert(backward, partner, item);
    }
}

/* Appends the run of unmatched items that starts at `position`. */
static void append_unmatched(GArray *pairs, Side to, guint position, GHashTable *backward)
{
    for (; to.items && position < to.items->len; position++) {
        Pair pair = {.to = to.items->pdata[position]};
        if (g_hash_table_contains(backward, pair.to))
            return;
        g_array_append_val(pairs, pair);
    }
}

/* `passes` ends with NULL. */
static GArray *align(Side from, Side to, const KeyOf *passes)
{
    g_autoptr(GHashTable) forward = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) backward = g_hash_table_new(NULL, NULL);
    for (; *passes; passes++)
        match(from, to, *passes, forward, backward);
    g_autoptr(GHashTable) successors = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (void, item, to.items)
        g_hash_table_insert(successors, item, GUINT_TO_POINTER(item_at + 1));

    GArray *pairs = g_array_new(FALSE, TRUE, sizeof(Pair));
    append_unmatched(pairs, to, 0, backward);
    ARRAY_EACH (void, item, from.items) {
        Pair pair = {item, g_hash_table_lookup(forward, item)};
        g_array_append_val(pairs, pair);
        if (pair.to)
            append_unmatched(pairs, to, GPOINTER_TO_UINT(g_hash_table_lookup(successors, pair.to)),
                             backward);
    }
    return pairs;
}

static Side steps_of(const Result *result)
{
    return (Side){.items = result ? result->steps : NULL};
}

static char *step_id(gconstpointer item, gconstpointer owner)
{
    return g_strdup(((const StepResult *)item)->id);
}

GArray *align_steps(const Result *from, const Result *to)
{
    return align(steps_of(from), steps_of(to), (const KeyOf[]){step_id, NULL});
}

static char *whole_call(gconstpointer item, gconstpointer owner)
{
    const StepResult *call = item;
    return g_strjoin("\n", call->id, call->tool, call->arguments_sha256, NULL);
}

/* Scripted calls are numbered alike in every scenario, so their ids tell nothing. */
static char *call_id(gconstpointer item, gconstpointer owner)
{
    const StepResult *call = item;
    return g_strcmp0(call->id, call->call_id) == 0 ? g_strjoin("\n", call->id, call->tool, NULL)
                                                   : NULL;
}

static char *call_content(gconstpointer item, gconstpointer owner)
{
    const StepResult *call = item;
    return call->tool ? g_strjoin("\n", call->tool, call->arguments_sha256, NULL) : NULL;
}

/* The same command, with another description or timeout. */
static char *call_summary(gconstpointer item, gconstpointer owner)
{
    return g_strdup(((const StepResult *)item)->summary);
}

GArray *align_calls(const Result *from, const Result *to)
{
    return align(steps_of(from), steps_of(to),
                 (const KeyOf[]){whole_call, call_id, call_content, call_summary, NULL});
}

static char *target_name(gconstpointer item, gconstpointer owner)
{
    return g_strdup(item);
}

static char *target_file(gconstpointer item, gconstpointer owner)
{
    return g_path_get_basename(item);
}

static char *target_config(gconstpointer item, gconstpointer owner)
{
    const Result *sample = results_sample(owner, item);
    return sample ? g_strjoin(":", sample->harness, sample->preset, NULL) : NULL;
}

static char *only_target(gconstpointer item, gconstpointer owner)
{
    return ((const Results *)owner)->targets->len == 1 ? g_strdup("") : NULL;
}

GArray *align_targets(const Results *from, const Results *to)
{
    return align((Side){from->targets, from}, (Side){to->targets, to},
                 (const KeyOf[]){target_name, target_file, target_config, only_target, NULL});
}
