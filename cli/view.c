#include <unistd.h>

#include "cli/command.h"
#include "cli/filter.h"
#include "cli/progress.h"
#include "trace/fork.h"
#include "viewer/viewer.h"
#include "viewer/views.h"

static int event;
static gboolean follow;

/* Sets `gone` as fork_find_parent does. */
static View *open_first(char **args, char **gone, GError **error)
{
    if (args[0] && args[1])
        return diff_open(args[0], args[1], error);
    if (args[0] && results_are_in(args[0]))
        return results_open(args[0], error);
    if (!args[0] || g_file_test(args[0], G_FILE_TEST_IS_DIR))
        return runs_open(args[0], filter_find_import_hint(args[0]), progress_show, error);
    g_autofree char *parent = event || follow ? NULL : fork_find_parent(args[0], gone);
    if (parent)
        return diff_open(parent, args[0], error);
    return timeline_open((TracePlace){.path = args[0], .seq = event}, follow, error);
}

static int run(char **args, GError **error)
{
    gboolean has_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    const char *hint = has_terminal ? NULL : filter_find_import_hint(args[0]);
    if (hint)
        command_warn("%s", hint);
    if (!has_terminal)
        return error_set(error, ERROR_INPUT,
                         "view needs a terminal; use gatepost show TRACE to print a trace, or "
                         "gatepost ls to list them");
    if (event < 0)
        return error_set(error, ERROR_INPUT, "--event needs a number from 1");
    if ((event || follow) && (!args[0] || args[1] || g_file_test(args[0], G_FILE_TEST_IS_DIR)))
        return error_set(error, ERROR_INPUT, "--event and --follow need one trace");
    g_autofree char *gone = NULL;
    View *first = open_first(args, &gone, error);
    g_autofree char *notice =
        gone ? g_strconcat("This is a fork, and its parent is gone: ", gone, NULL) : NULL;
    if (!first || !viewer_run(first, notice, command_wants_colour(STDOUT_FILENO), error))
        return STATUS_USAGE;
    return STATUS_OK;
}

const Command command_view = {
    .name = "view",
    .arguments = "[TRACE | DIR | A B] [--event N] [--follow]",
    .summary = "browse traces and results in the terminal",
    .description =
        "Opens the timeline of a trace, the results of an eval's folder, the runs in any\n"
        "other folder, or two traces or result folders side by side. A fork opens beside\n"
        "its parent. With no argument, lists every indexed run. Press ? for the keys.",
    .example = "gatepost view run.trace.zst",
    .options =
        (const GOptionEntry[]){
            {"event", 0, 0, G_OPTION_ARG_INT, &event, "open the timeline at this event", "N"},
            {"follow", 'f', 0, G_OPTION_ARG_NONE, &follow, "open it at its end, and stay there",
             NULL},
            {0},
        },
    .max_args = 2,
    .run = run,
};
