#include <errno.h>
#include <sys/stat.h>

#include "cli/launch.h"
#include "cli/replay_record.h"
#include "cli/replay_serve.h"
#include "cli/replay_target.h"
#include "cli/serve.h"
#include "net/upstream.h"

static ReplayServeOptions given;
static char *target_name;
static char *workspace;
static char *fork_text;
static gboolean or_record;

static const GOptionEntry options[] = {
    {"target", 't', 0, G_OPTION_ARG_FILENAME, &target_name,
     "the harness to decide (default: the recorded one)", "T"},
    {"workspace", 0, 0, G_OPTION_ARG_FILENAME, &workspace,
     "the repository to copy (default: the current one)", "DIR"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
     "where to write the trace of the new run or fork", "TRACE"},
    {"listen", 0, 0, G_OPTION_ARG_FILENAME, &given.listen,
     "serve the recorded replies to any client instead", "HOST:PORT"},
    {"strict", 0, 0, G_OPTION_ARG_NONE, &given.strict,
     "compare prompts, schemas and settings; use every reply", NULL},
    {"loose", 0, 0, G_OPTION_ARG_NONE, &given.loose, "let tool results differ", NULL},
    {"pace", 0, 0, G_OPTION_ARG_NONE, &given.paced, "take as long as the provider did", NULL},
    {"or-record", 0, 0, G_OPTION_ARG_NONE, &or_record, "record COMMAND if TRACE is missing", NULL},
    {"fork", 0, 0, G_OPTION_ARG_FILENAME, &fork_text, "go on live after exchange N", "N"},
    {"upstream", 0, 0, G_OPTION_ARG_FILENAME, &given.upstream,
     "the model API's base URL, for --fork or --or-record", "URL"},
    {"allow-host", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.allowed_hosts,
     "let COMMAND reach this host; may be repeated", "HOST"},
    LAUNCH_OPTIONS,
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "print JSON", NULL},
    {0},
};

static gboolean check_options(gboolean has_command, GError **error)
{
    gboolean serves = has_command || given.listen;
    const struct {
        gboolean broken;
        const char *message;
    } rules[] = {
        {has_command && given.listen, "give --listen or a command, not both"},
        {given.listen && (target_name || workspace),
         "--listen runs no harness, so it takes no --target or --workspace"},
        {has_command && (target_name || workspace),
         "a command runs here, as it is, so it takes no --target or --workspace"},
        {serves && given.output && !fork_text,
         "serving a trace writes none, so --output goes with --fork"},
        {!serves && (given.paced || given.loose || given.strict),
         "--pace, --loose and --strict go with --listen HOST:PORT or -- COMMAND"},
        {!has_command &&
             (or_record || given.allowed_hosts || launch.mcp || launch.harness || launch.profile),
         "--or-record, --allow-host, --mcp, --harness and --profile go with -- COMMAND"},
        {has_command && given.json,
         "the output is the command's own, so --json does not go with one"},
        {fork_text && or_record, "give --fork or --or-record, not both"},
        {fork_text && given.allowed_hosts,
         "a fork reaches every host, so it takes no --allow-host"},
        {fork_text && !given.upstream, "--fork needs --upstream URL, the model that goes on"},
        {given.upstream && !fork_text && !or_record,
         "a replay contacts no upstream, so --upstream goes with --fork or --or-record"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (rules[i].broken)
            return error_set(error, ERROR_INPUT, "%s", rules[i].message);
    }
    if (given.output && g_file_test(given.output, G_FILE_TEST_EXISTS))
        return error_set(error, ERROR_INPUT, "%s exists already; give --output a new name",
                         given.output);
    return serve_check_hosts("--allow-host", given.allowed_hosts, error) &&
           (!fork_text || upstream_check_url(given.upstream, error));
}

static gboolean read_fork(const Recording *recording, GError **error)
{
    const RecordedExchange *last = recording->exchanges->pdata[recording->exchanges->len - 1];
    if (!g_ascii_string_to_signed(fork_text, 10, 1, G_MAXINT64, &given.fork, NULL))
        return error_set(error, ERROR_INPUT,
                         "--fork needs the number of an exchange, from 1, not \"%s\"", fork_text);
    if (given.fork > last->number)
        return error_set(
            error, ERROR_INPUT,
            "--fork %s is past the end of %s, whose last exchange is %" G_GINT64_FORMAT, fork_text,
            recording->path, last->number);
    return TRUE;
}

static int run(char **args, GError **error)
{
    char **words = args[1] ? args + 1 : NULL;
    if (!check_options(words != NULL, error))
        return STATUS_USAGE;
    struct stat status;
    if (or_record && lstat(args[0], &status) != 0 && errno == ENOENT)
        return replay_record_run(args[0], words, given.upstream, error);
    g_autoptr(Recording) recording = recording_load(args[0], error);
    if (!recording || (fork_text && !read_fork(recording, error)))
        return STATUS_USAGE;
    if (recording->warning)
        command_warn("%s", recording->warning);
    if (words)
        return replay_serve_command(recording, words, &given, error);
    if (given.listen)
        return replay_serve_listen(recording, &given, error);
    const ReplayTargetOptions on_target = {
        .target = target_name,
        .workspace = workspace,
        .output = given.output,
        .json = given.json,
        .fork = given.fork,
        .upstream = given.upstream,
    };
    return replay_target_run(recording, &on_target, error);
}

const Command command_replay = {
    .name = "replay",
    .arguments = "TRACE [--target T | --listen HOST:PORT | -- COMMAND...]",
    .summary = "put recorded work through a harness again, or serve its replies",
    .description =
        "Rebuilds the workspace in the sandbox, gives a real harness the recorded prompts\n"
        "and model turns, answers it as the person did, and prints what it decides and\n"
        "writes differently. A target with no preset or file keeps the recorded policy.\n"
        "The workspace that you name is never changed.\n\n"
        "With a COMMAND, runs it here as record would, and serves it from the trace, with\n"
        "no key and no network. Unless a request differs, the exit status is its own.\n\n"
        "With --listen, serves the recorded replies over HTTP and WebSocket until SIGTERM\n"
        "or Ctrl-C, and reports each request that does not match the trace.\n\n"
        "With --fork, a live model takes over after exchange N, into a new trace.\n\n"
        "Exits with 1 if anything differs, and with 3 if that cannot be told.",
    .example = "gatepost replay yesterday.trace.zst --target claude-code@2.1.358",
    .options = options,
    .min_args = 1,
    .max_args = 1,
    .may_run_command = TRUE,
    .run = run,
};
