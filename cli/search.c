#include <stdio.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/filter.h"
#include "trace/event_text.h"

static char *safe_member(const cJSON *match, const char *key)
{
    const char *text = json_text(match, key);
    return text_line(text ? text : "", G_MAXINT);
}

static void print_heading(const cJSON *match)
{
    g_autofree char *path = safe_member(match, "trace");
    g_autofree char *harness = safe_member(match, "harness");
    g_autofree char *time = event_format_time(event_parse_time(json_text(match, "time")), "%F %R");
    printf("%s  (%s%s%s)\n", path, harness, *harness ? ", " : "", time);
}

static void print_match(const cJSON *match)
{
    g_autofree char *kind = safe_member(match, "kind");
    g_autofree char *verdict = safe_member(match, "verdict");
    g_autofree char *tool = safe_member(match, "tool");
    g_autofree char *text = safe_member(match, "text");
    printf("%6" G_GINT64_FORMAT " %-12s %-9s %s%s%s\n", json_int(match, "seq", 0), kind, verdict,
           tool, *tool ? ": " : "", text);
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
    g_autoptr(cJSON) matches = index_search(&filter, (const char *const *)args, error);
    if (!matches)
        return STATUS_INCONCLUSIVE;
    filter_tell_skipped(skipped);
    if (filter_wants_json()) {
        filter_print_json("matches", g_steal_pointer(&matches), skipped);
        return STATUS_OK;
    }
    const char *trace = NULL;
    JSON_EACH (match, matches) {
        if (!json_is(match, "trace", trace))
            print_heading(match);
        trace = json_text(match, "trace");
        print_match(match);
    }
    if (!json_first(matches))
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
