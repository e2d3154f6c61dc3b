#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/running.h"
#include "cli/serve.h"
#include "evals/open_target.h"
#include "evals/pool.h"
#include "replay/redacted.h"
#include "replay/rerun/recorded_target.h"
#include "replay/rerun/rerun.h"
#include "replay/rerun/rerun_diff.h"
#include "replay/rerun/workspace.h"
#include "replay/server.h"
#include "trace/redact.h"
#include "trace/store.h"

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

/* The run is a pool's one job, so that however it ends nothing of it is left. */
typedef struct {
    PoolOwner owner;
    RerunSpec spec;
    gboolean started;
} RerunJob;

/* A job's failure comes back as text, so its first character carries the code. */
static gboolean work(PoolOwner *owner, gpointer job, const char *folder, GError **error)
{
    RerunSpec spec = ((RerunJob *)job)->spec;
    spec.folder = folder;
    if (rerun(&spec, error))
        return TRUE;
    g_prefix_error(error, "%c", g_error_matches(*error, GATEPOST_ERROR, ERROR_INPUT) ? '!' : '?');
    return FALSE;
}

static gboolean finish(PoolOwner *owner, gpointer job, const char *failure, GError **error)
{
    return !failure || error_set(error, *failure == '!' ? ERROR_INPUT : ERROR_RUN, "%s",
                                 failure + (*failure == '!' || *failure == '?'));
}

static gpointer next(PoolOwner *owner)
{
    RerunJob *job = (RerunJob *)owner;
    gboolean first = !job->started;
    job->started = TRUE;
    return first ? job : NULL;
}

static void abandon(PoolOwner *owner, gpointer job)
{
    trace_store_discard(((RerunJob *)job)->spec.trace_path);
}

static void warn_of_gaps(const EventStart *start, const Target *target, const char *source)
{
    if (!target->version && !target->command && !target_name)
        command_warn("the trace does not say which version it was; using the one on PATH");
    if (start->workspace.complete == MAYBE_FALSE)
        command_warn("the trace lacks some uncommitted changes, so the workspace may differ");
    ARRAY_EACH (const EventFile, file, start->policy_files) {
        if (file->path && !file->text)
            command_warn("the trace lacks the content of %s, so the policy may differ", file->path);
    }
    if (start->workspace.root || start->scenario.source)
        return;
    if (source)
        command_warn("the trace has no starting commit, so the workspace is used as it is now");
    else
        command_warn(
            "the trace has no starting commit, so the workspace is empty; see --workspace");
}

static int report(const RerunSpec *spec, GError **error)
{
    g_autoptr(RerunDiff) diff =
        rerun_diff_read(spec->script, spec->trace_path, spec->target->layout, error);
    if (!diff)
        return STATUS_INCONCLUSIVE;
    if (as_json) {
        running_print_json(rerun_diff_to_json(diff));
    } else {
        Page page = running_page();
        rerun_diff_print(diff, &page);
        running_print_page(&page);
    }
    command_warn("the new run is in %s", spec->trace_path);
    return running_exit_status(rerun_diff_status(diff));
}

/* Of the user's own targets, `mine` is the one for the recorded harness. */
static Target *choose_target(const Recording *recording, GError **error)
{
    if (!target_name)
        return recorded_target(recording, NULL, error);
    g_autofree char *name = g_str_equal(target_name, TARGET_MINE) && recording->profile
                                ? g_strconcat(recording->profile->name, ":" TARGET_MINE, NULL)
                                : g_strdup(target_name);
    Target *named = open_target(name, NULL, error);
    return named ? recorded_target(recording, named, error) : NULL;
}

static int rerun_on_harness(const Recording *recording, GError **error)
{
    g_autoptr(ReplayScript) script = replay_script_new(recording, error);
    g_autoptr(Target) target = script ? choose_target(recording, error) : NULL;
    g_autofree char *source = NULL;
    if (!target || !workspace_choose(recording->start, workspace, &source, error))
        return STATUS_USAGE;
    warn_of_gaps(recording->start, target, source);
    if (!target_install(target, error))
        return STATUS_INCONCLUSIVE;
    g_autofree char *path = output ? g_strdup(output) : trace_store_new_path("replay", error);
    RerunJob job = {{next, work, finish, abandon}, {script, target, source, path, NULL}, FALSE};
    if (!path || !pool_run(&job.owner, 1, error))
        return STATUS_INCONCLUSIVE;
    return report(&job.spec, error);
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
    return listen_address ? serve(recording, error) : rerun_on_harness(recording, error);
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
