#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "cli/command.h"
#include "cli/filter.h"
#include "report/stats/formats.h"
#include "trace/store.h"

static char *since;
static char *prices_option;
static gboolean as_json;

static const GOptionEntry options[] = {
    {"since", 0, 0, G_OPTION_ARG_FILENAME, &since, "from a date, a time, or an age such as 7d",
     "WHEN"},
    {"prices", 0, 0, G_OPTION_ARG_FILENAME, &prices_option, "prices in LiteLLM's JSON format",
     "FILE"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "print JSON", NULL},
    {0},
};

typedef struct {
    gint64 since;       /* seconds since 1970 */
    GHashTable *paths;  /* those that have been read, made absolute */
    GPtrArray *usages;  /* of TraceUsage */
    GPtrArray *skipped; /* of char *: "PATH: why" */
    GPtrArray *partial; /* of char *: likewise, for those that were read but are not whole */
    gboolean is_damaged;
} Gathering;

static gboolean read_trace(Gathering *gathering, const char *path, GError **error)
{
    if (!g_hash_table_add(gathering->paths, g_canonicalize_filename(path, NULL)))
        return TRUE;
    g_autoptr(TraceReader) reader = trace_reader_open(path, error);
    if (!reader)
        return FALSE;
    g_ptr_array_add(gathering->usages, trace_usage_read(reader, path));
    TraceState state = trace_reader_state(reader);
    if (state != TRACE_WHOLE && state != TRACE_OPEN) {
        command_warn("%s", trace_reader_problem(reader));
        g_ptr_array_add(gathering->partial, g_strdup(trace_reader_problem(reader)));
    }
    gathering->is_damaged |= state == TRACE_CORRUPT;
    return TRUE;
}

/* With a NULL `folder`, the traces that `ls` lists. A file holds nothing later than its last write.
 */
static void read_folder(Gathering *gathering, const char *folder)
{
    g_autoptr(GPtrArray) paths = trace_store_list(folder, gathering->skipped);
    ARRAY_EACH (const char, path, paths) {
        struct stat status;
        g_autoptr(GError) error = NULL;
        if (stat(path, &status) == 0 && status.st_mtime < gathering->since)
            continue;
        if (!read_trace(gathering, path, &error))
            g_ptr_array_add(gathering->skipped, g_strdup(error->message));
    }
}

static gboolean gather(Gathering *gathering, char **args, GError **error)
{
    if (!*args)
        read_folder(gathering, NULL);
    for (char **arg = args; *arg; arg++) {
        if (g_file_test(*arg, G_FILE_TEST_IS_DIR))
            read_folder(gathering, *arg);
        else if (!read_trace(gathering, *arg, error))
            return FALSE;
    }
    filter_tell_skipped(gathering->skipped);
    const char *hint = *args || gathering->usages->len ? NULL : filter_find_import_hint(NULL);
    if (hint)
        command_warn("%s", hint);
    return TRUE;
}

static void print_stats(const Stats *stats, const Gathering *gathering, const char *prices_path)
{
    if (!as_json) {
        g_autofree char *table =
            stats_to_table(stats, prices_path, command_wants_colour(STDOUT_FILENO));
        fputs(table, stdout);
        return;
    }
    g_autoptr(cJSON) document = stats_to_json(stats);
    json_set(document, "skipped", filter_list_skipped(gathering->skipped));
    json_set(document, "partial", filter_list_skipped(gathering->partial));
    command_print_json(document);
}

static int run(char **args, GError **error)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) usages = g_ptr_array_new_with_free_func((GDestroyNotify)trace_usage_free);
    g_autoptr(GPtrArray) skipped = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) partial = g_ptr_array_new_with_free_func(g_free);
    Gathering gathering = {
        .paths = paths, .usages = usages, .skipped = skipped, .partial = partial};
    if (since && !filter_read_time("--since", since, FALSE, &gathering.since, error))
        return STATUS_USAGE;
    g_autofree char *prices_path = prices_option ? g_strdup(prices_option) : prices_default_path();
    gboolean has_prices = prices_option || g_file_test(prices_path, G_FILE_TEST_EXISTS);
    g_autoptr(Prices) prices = has_prices ? prices_load(prices_path, error) : NULL;
    if ((has_prices && !prices) || !gather(&gathering, args, error))
        return STATUS_USAGE;
    StatsSpec spec = {.prices = prices,
                      .since_us = gathering.since * G_USEC_PER_SEC,
                      .may_be_scripted = *args != NULL};
    g_autoptr(Stats) stats = stats_new(usages, &spec, error);
    if (!stats)
        return STATUS_USAGE;
    print_stats(stats, &gathering, prices_path);
    return *args && gathering.is_damaged ? STATUS_USAGE : STATUS_OK;
}

const Command command_stats = {
    .name = "stats",
    .arguments = "[TRACE...] [--since WHEN] [--prices FILE] [--json]",
    .summary = "add up tokens, dollars and time",
    .description =
        "Adds up the tokens, dollars and time of the traces, or of all that `ls` lists,\n"
        "by model, purpose and tool. A TRACE may be a folder. A turn that is in several\n"
        "traces counts once. Prices come from ~/.config/gatepost/prices.json, or FILE.",
    .example = "gatepost stats --since 7d",
    .options = options,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
