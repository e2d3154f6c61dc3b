#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/filter.h"
#include "trace/event_text.h"
#include "viewer/run_table.h"

static int run(char **args, GError **error)
{
    IndexFilter filter = {.folder = args[0]};
    if (!filter_read(&filter, error))
        return STATUS_USAGE;
    g_autoptr(GPtrArray) skipped = filter.skipped = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) traces = index_list(&filter, error);
    if (!traces)
        return STATUS_INCONCLUSIVE;
    filter_tell_skipped(skipped);
    const char *hint = traces->len ? NULL : filter_find_import_hint(filter.folder);
    if (hint)
        command_warn("%s", hint);
    if (filter_wants_json()) {
        cJSON *list = cJSON_CreateArray();
        ARRAY_EACH (const IndexTrace, trace, traces)
            cJSON_AddItemToArray(list, index_trace_to_json(trace));
        filter_print_json("traces", list, skipped);
        return STATUS_OK;
    }
    if (!traces->len) {
        if (!hint)
            command_warn("%s",
                         filter_narrows(&filter)
                             ? "no trace fits the filters"
                             : "no traces found; gatepost record and gatepost eval make them");
        return STATUS_OK;
    }
    g_autofree char *heading = run_table_line(NULL);
    puts(heading);
    ARRAY_EACH (const IndexTrace, trace, traces) {
        g_autofree char *whole = run_table_line(trace);
        g_autofree char *line = text_line(whole, 120);
        g_autofree char *path = text_line(trace->path, G_MAXINT);
        printf("%s\n  %s\n", line, path);
        if (trace->gap.stored) {
            g_autofree char *words = event_describe_gap(&trace->gap);
            g_autofree char *gap = text_line(words, G_MAXINT);
            printf("  %s\n", gap);
        }
    }
    return STATUS_OK;
}

const Command command_ls = {
    .name = "ls",
    .arguments = "[DIR] [OPTIONS]",
    .summary = "list recorded traces",
    .description = "Lists the traces that Gatepost has written, or those in and below DIR, newest\n"
                   "first, with how many calls were asked about or denied, and memory writes.",
    .example = "gatepost ls --verdict denied --since 7d",
    .options = filter_options,
    .max_args = 1,
    .run = run,
};
