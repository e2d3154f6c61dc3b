#include "cli/launch.h"

static char *output;
static char *upstream;

static int run(char **words, GError **error)
{
    RecordSpec spec = {.routing.upstream = upstream};
    if (!launch_prepare(words, &spec, error))
        return STATUS_USAGE;
    G_GNUC_UNUSED g_autoptr(Profile) profile = spec.profile;
    g_autofree char *path = launch_trace_path(&spec, output, error);
    if (!path)
        return STATUS_INCONCLUSIVE;
    spec.path = path;
    launch_set_variables(words, &spec);
    return record_run(&spec, error).status;
}

const Command command_record = {
    .name = "record",
    .arguments = "[-o TRACE] [--upstream URL] [--harness NAME] -- COMMAND...",
    .summary = "run a harness as usual, and record it",
    .description =
        "Runs COMMAND in this terminal, with its own settings, endpoint and login, and\n"
        "records the model traffic, a receipt for each tool call, and what was written to\n"
        "memory and to the workspace. No config file is edited. Signals and the exit\n"
        "status pass through.",
    .example = "gatepost record -- claude",
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
             "where to write the trace (default: the trace store)", "TRACE"},
            {"upstream", 0, 0, G_OPTION_ARG_FILENAME, &upstream,
             "the model API's base URL, in place of the harness's own", "URL"},
            LAUNCH_OPTIONS,
            {0},
        },
    .min_args = 1,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
