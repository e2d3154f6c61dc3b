#include "evals/shard.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "evals/selection.h"
#include "harness/target.h"
#include "report/folder.h"

gboolean shard_parse(const char *text, Shard *shard, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 index = 0;
    guint64 count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, FOLDER_MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
        return error_set(error, ERROR_INPUT,
                         "--shard takes I/N, such as 1/4, with I from 1 to N and N at most %d; "
                         "not \"%s\"",
                         FOLDER_MAX_SHARDS, text);
    shard->index = (guint)index;
    shard->count = (guint)count;
    return TRUE;
}

/* Paths on the host are left out, since they differ from one runner to the next. */
static void append_policy(GString *plan, const Target *target)
{
    g_autofree char *args = g_strjoinv("\n", target->args);
    g_autofree char *env = g_strjoinv("\n", target->env);
    g_string_append_printf(plan, "%s %s %d\n%s\n%s\n", target->preset ? target->preset : "",
                           target->profile ? frontend_names[target->frontend] : "", target->approve,
                           args, env);
    ARRAY_EACH (const PolicyFile, file, target->files) {
        g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->content);
        g_string_append_printf(plan, "%s %s\n", file->path, hash);
    }
}

static char *hash_plan(const Shard *shard, const GPtrArray *targets, const GPtrArray *scenarios)
{
    g_autoptr(GString) plan = g_string_new(NULL);
    g_string_append_printf(plan, "%u\n", shard->count);
    ARRAY_EACH (const Target, target, targets) {
        g_autofree char *name = g_path_get_basename(target->name);
        g_string_append_printf(plan, "%s %s\n", name, target->version ? target->version : "");
        append_policy(plan, target);
    }
    ARRAY_EACH (const Scenario, scenario, scenarios)
        g_string_append_printf(plan, "%s/%s %s\n", scenario->suite, scenario->name,
                               scenario->sha256);
    return text_sha256(plan->str, plan->len);
}

static gboolean is_not_among(const Result *result, gpointer names)
{
    return !g_hash_table_contains(names, result->name);
}

void shard_take(Shard *shard, const GPtrArray *targets, GPtrArray *scenarios, Results *locked)
{
    shard->plan = hash_plan(shard, targets, scenarios);
    g_autoptr(GHashTable) others = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = scenarios->len; i-- > 0;) {
        if (i % shard->count == shard->index - 1)
            continue;
        g_hash_table_add(others, selection_full_name(scenarios->pdata[i]));
        g_ptr_array_remove_index(scenarios, i);
    }
    if (locked && shard->index > 1)
        g_ptr_array_set_size(locked->guarantees, 0);
    if (locked)
        results_filter(locked, is_not_among, others);
}
