#include <stdio.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/filter.h"
#include "viewer/run_table.h"

static int run(char **args, GError **error)
{
    IndexFilter filter = {.folder = args[0]};
    g_autoptr(cJSON) traces = filter_read(&filter, error) ? index_list(&filter, error) : NULL;
    if (!traces)
        return STATUS_INCONCLUSIVE;
    if (filter_wants_json()) {
        filter_print_json("traces", g_steal_pointer(&traces));
        return STATUS_OK;
    }
    if (!json_first(traces)) {
        command_warn("%s", filter_narrows(&filter)
                               ? "no trace fits the filters"
                               : "no traces found; gatepost record and gatepost eval make them");
        return STATUS_OK;
    }
    g_autofree char *heading = run_table_line(NULL);
    puts(heading);
    JSON_EACH (trace, traces) {
        g_autofree char *whole = run_table_line(trace);
        g_autofree char *line = text_line(whole, 120);
        g_autofree char *path = text_line(json_text(trace, "trace"), G_MAXINT);
        printf("%s\n  %s\n", line, path);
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
