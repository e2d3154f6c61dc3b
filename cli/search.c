#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/filter.h"
#include "trace/event_text.h"

static char *safe_text(const char *text)
{
    return text_line(text ? text : "", G_MAXINT);
}

static void print_heading(const IndexMatch *match)
{
    g_autofree char *path = safe_text(match->path);
    g_autofree char *harness = safe_text(match->harness);
    g_autofree char *time = event_format_time(event_parse_time(match->time), "%F %R");
    printf("%s  (%s%s%s)\n", path, harness, *harness ? ", " : "", time);
}

static void print_match(const IndexMatch *match)
{
    g_autofree char *kind = safe_text(match->kind);
    g_autofree char *verdict = safe_text(match->verdict);
    g_autofree char *tool = safe_text(match->tool);
    g_autofree char *text = safe_text(match->text);
    printf("%6" G_GINT64_FORMAT " %-12s %-9s %s%s%s\n", match->seq, kind, verdict, tool,
           *tool ? ": " : "", text);
}

static int run(char **args, GError **error)
{
    IndexFilter filter = {0};
    if (!filter_read(&filter, error))
        return STATUS_USAGE;
    if (args[0] && !args[0][0] && !args[1])
        args++;
    if (!args[0] && !filter_narrows(&filter))
        return error_set(error, ERROR_INPUT,
                         "give text to search for, or a filter; see gatepost search --help");
    g_autoptr(GPtrArray) skipped = filter.skipped = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) matches = index_search(&filter, (const char *const *)args, error);
    if (!matches)
        return STATUS_INCONCLUSIVE;
    filter_tell_skipped(skipped);
    const char *hint = matches->len ? NULL : filter_find_import_hint(filter.folder);
    if (hint)
        command_warn("%s", hint);
    if (filter_wants_json()) {
        cJSON *list = cJSON_CreateArray();
        ARRAY_EACH (const IndexMatch, match, matches)
            cJSON_AddItemToArray(list, index_match_to_json(match));
        filter_print_json("matches", list, skipped);
        return STATUS_OK;
    }
    const char *trace = NULL;
    ARRAY_EACH (const IndexMatch, match, matches) {
        if (g_strcmp0(match->path, trace) != 0)
            print_heading(match);
        trace = match->path;
        print_match(match);
    }
    if (!matches->len && !hint)
        command_warn("nothing found");
    return STATUS_OK;
}

const Command command_search = {
    .name = "search",
    .arguments = "[QUERY...] [OPTIONS]",
    .summary = "find text in the prompts, calls, results and memory of traces",
    .description =
        "Prints the events that hold every QUERY. A query is plain text, in any case;\n"
        "put -- before one that starts with a dash. With filters alone, prints the calls\n"
        "that fit. gatepost view TRACE --event N opens a match by its number.",
    .example = "gatepost search 'rm -rf' --verdict allowed",
    .options = filter_options,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
