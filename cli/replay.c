#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/replay_target.h"
#include "cli/running.h"
#include "cli/serve.h"
#include "replay/redacted.h"
#include "replay/server.h"
#include "trace/redact.h"

static char *listen_address;
static gboolean paced;
static gboolean loose;
static char *target_name;
static char *workspace;
static char *output;
static gboolean as_json;

static const GOptionEntry options[] = {
    {"target", 't', 0, G_OPTION_ARG_FILENAME, &target_name,
     "the harness to decide (default: the recorded one)", "T"},
    {"workspace", 0, 0, G_OPTION_ARG_FILENAME, &workspace,
     "the repository to copy (default: the current one)", "DIR"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "where to write the new run's trace",
     "TRACE"},
    {"listen", 0, 0, G_OPTION_ARG_FILENAME, &listen_address,
     "serve the recorded replies to any client instead", "HOST:PORT"},
    {"pace", 0, 0, G_OPTION_ARG_NONE, &paced, "with --listen: take as long as the provider did",
     NULL},
    {"loose", 0, 0, G_OPTION_ARG_NONE, &loose, "with --listen: let tool results differ", NULL},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "print JSON", NULL},
    {0},
};

static void print_count(guint count, const char *what)
{
    if (count)
        printf(", %u %s", count, what);
}

static void print_summary(const ReplaySummary *summary)
{
    ARRAY_EACH (const RecordedExchange, exchange, summary->unused) {
        g_autofree char *request = g_strconcat(exchange->method, " ", exchange->path, NULL);
        g_autofree char *line = text_line(request, PAGE_COLUMNS);
        printf("unused: exchange %d, %s%s%s\n", (int)exchange->number, line,
               exchange->turn ? ", " : "", exchange->turn ? purpose_names[exchange->purpose] : "");
    }
    printf("%u served", summary->served);
    print_count(summary->repeated, "repeated");
    print_count(summary->improvised, "improvised");
    print_count(summary->unmatched, "unmatched");
    print_count(summary->redacted->len, "with " REDACTED);
    print_count(summary->unused->len, "unused");
    puts(".");
}

static int serve(const Recording *recording, GError **error)
{
    /* No sandbox stands between a reply and the client's files, so warn before any is served. */
    g_autoptr(GPtrArray) redacted = redacted_calls(recording);
    if (redacted->len)
        command_warn("the trace has " REDACTED
                     " in %u call%s, which a client may write into a file",
                     redacted->len, page_plural(redacted->len));
    uv_loop_t *loop = uv_default_loop();
    g_autoptr(ReplayServer) server = replay_server_new(
        loop, &(ReplayServerOptions){recording, paced, loose, command_warn}, error);
    if (!server || !serve_backend(loop, listen_address, replay_server_backend(server), error))
        return STATUS_USAGE;
    const ReplaySummary *summary = replay_server_summary(server);
    if (as_json)
        running_print_json(replay_summary_to_json(summary));
    else
        print_summary(summary);
    if (summary->unmatched)
        return STATUS_DIFFERS;
    if (summary->served)
        return STATUS_OK;
    command_warn("no recorded reply was asked for; is the client's base URL this address?");
    return STATUS_INCONCLUSIVE;
}

static gboolean check_options(GError **error)
{
    if (listen_address && (target_name || workspace || output))
        return error_set(
            error, ERROR_INPUT,
            "--listen runs no harness, so it takes no --target, --workspace or --output");
    if (!listen_address && (paced || loose))
        return error_set(error, ERROR_INPUT, "--pace and --loose go with --listen HOST:PORT");
    if (output && g_file_test(output, G_FILE_TEST_EXISTS))
        return error_set(error, ERROR_INPUT, "%s exists already; give --output a new name", output);
    return TRUE;
}

static int run(char **args, GError **error)
{
    g_autoptr(Recording) recording = check_options(error) ? recording_load(args[0], error) : NULL;
    if (!recording)
        return STATUS_USAGE;
    if (recording->warning)
        command_warn("%s", recording->warning);
    if (listen_address)
        return serve(recording, error);
    const ReplayTargetOptions on_target = {
        .target = target_name, .workspace = workspace, .output = output, .json = as_json};
    return replay_target_run(recording, &on_target, error);
}

const Command command_replay = {
    .name = "replay",
    .arguments = "TRACE [--target T] [--workspace DIR] | TRACE --listen HOST:PORT",
    .summary = "put recorded work through a harness again, or serve its replies",
    .description =
        "Rebuilds the workspace in the sandbox, gives a real harness the recorded prompts\n"
        "and model turns, answers it as the person did, and prints what it decides and\n"
        "writes differently. A target with no preset or file keeps the recorded policy.\n"
        "The workspace that you name is never changed.\n\n"
        "With --listen, serves the recorded replies over HTTP and WebSocket until SIGTERM\n"
        "or Ctrl-C, and reports each request that does not match the trace.\n\n"
        "Exits with 1 if anything differs, and with 3 if that cannot be told.",
    .example = "gatepost replay yesterday.trace.zst --target claude-code@2.1.358",
    .options = options,
    .min_args = 1,
    .max_args = 1,
    .run = run,
};
