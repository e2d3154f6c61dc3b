#include "recorder/record/record.h"

#include "base/pattern.h"
#include "cli/command.h"
#include "recorder/record/program.h"
#include "trace/store.h"

static char *output;
static char *upstream;
static char *harness;
static char *profile_path;

static void tell(const char *message)
{
    command_warn("%s", message);
}

static Profile *choose_profile(char **args, GError **error)
{
    if (harness)
        return profile_load_builtin(harness, error);
    return profile_path ? profile_load_file(profile_path, error) : program_find_profile(args);
}

/* The length of an `env NAME=VALUE…` before the command, or 0. */
static int count_env_words(char **args)
{
    if (!pattern_match("(\\A|/)env\\z", args[0]))
        return 0;
    int count = 1;
    while (pattern_match("\\A\\w+=", args[count]))
        count++;
    return args[count] && *args[count] != '-' ? count : 0;
}

static int run(char **words, GError **error)
{
    char **args = words + count_env_words(words);
    if (harness && profile_path)
        return error_set(error, ERROR_INPUT, "choose one of --harness and --profile");
    g_autoptr(Profile) profile = choose_profile(args, error);
    if (*error)
        return STATUS_USAGE;
    g_autofree char *program = g_path_get_basename(args[0]);
    g_autofree char *path =
        output ? g_strdup(output) : trace_store_new_path(profile ? profile->name : program, error);
    if (!path)
        return STATUS_INCONCLUSIVE;
    /* They are set here, where they are seen, or they would undo the recorder's own. */
    for (char **word = words + 1; word < args; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        g_setenv(parts[0], parts[1], TRUE);
    }
    RecordSpec spec = {
        .argv = args, .profile = profile, .upstream = upstream, .path = path, .tell = tell};
    return record_run(&spec, error);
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
            {"harness", 0, 0, G_OPTION_ARG_FILENAME, &harness,
             "the harness that COMMAND starts, if its name does not say", "NAME"},
            {"profile", 0, 0, G_OPTION_ARG_FILENAME, &profile_path, "a profile of your own for it",
             "FILE"},
            {0},
        },
    .min_args = 1,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
