#include <stdio.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/filter.h"
#include "cli/progress.h"
#include "report/folder.h"
#include "report/page.h"
#include "trace/store.h"

static char *older_than;
static gboolean dry_run;

typedef struct {
    guint count;
    gint64 bytes;
} Total;

static void print_trace(const char *path, gint64 bytes, void *data)
{
    Total *total = data;
    total->count++;
    total->bytes += bytes;
    g_autofree char *line = text_line(path, G_MAXINT);
    puts(line);
}

static int run(char **args, GError **error)
{
    if (!older_than)
        return error_set(error, ERROR_INPUT, "say what to delete, as in --older-than 90d");
    if (g_regex_match_simple("^[0-9]+m$", older_than, 0, 0))
        return error_set(error, ERROR_INPUT,
                         "%s would mean minutes, not months; give hours, days or weeks (12h, 90d, "
                         "4w), or a date",
                         older_than);
    Total total = {0};
    PruneSpec spec = {.dry_run = dry_run,
                      .test_listing = folder_test_listing,
                      .found = print_trace,
                      .data = &total};
    if (!filter_read_time("--older-than", older_than, FALSE, &spec.before, error))
        return STATUS_USAGE;
    if (spec.before > g_get_real_time() / G_USEC_PER_SEC)
        return error_set(error, ERROR_INPUT,
                         "%s is in the future, so every trace would go; give a past date, or an "
                         "age such as 90d",
                         older_than);
    if (!trace_store_prune(&spec, error) || (!dry_run && !index_tidy(progress_show, error)))
        return STATUS_INCONCLUSIVE;
    fflush(stdout);
    command_warn("%s %u trace%s, %.1f MB", dry_run ? "would delete" : "deleted", total.count,
                 page_plural(total.count), (double)total.bytes / 1e6);
    return STATUS_OK;
}

const Command command_prune = {
    .name = "prune",
    .arguments = "--older-than WHEN [--dry-run]",
    .summary = "delete old traces",
    .description =
        "Deletes the traces in Gatepost's own folder that were last written before WHEN,\n"
        "and prints their paths. Traces kept elsewhere, and open recordings, stay.",
    .example = "gatepost prune --older-than 90d --dry-run",
    .options =
        (const GOptionEntry[]){
            {"older-than", 0, 0, G_OPTION_ARG_FILENAME, &older_than,
             "an age such as 90d, or a past date", "WHEN"},
            {"dry-run", 'n', 0, G_OPTION_ARG_NONE, &dry_run, "only print what would go", NULL},
            {0},
        },
    .run = run,
};
