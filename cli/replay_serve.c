#include "cli/replay_serve.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "cli/launch.h"
#include "cli/running.h"
#include "cli/serve.h"
#include "replay/fork_upstream.h"
#include "replay/other_hosts.h"
#include "replay/recorded_client.h"
#include "replay/redacted.h"
#include "replay/server.h"
#include "trace/fork.h"
#include "trace/redact.h"
#include "trace/store.h"

/* Of char *: what is said only once the command has ended, since it may own the screen. */
static GPtrArray *held_back;

G_GNUC_PRINTF(1, 2) static void warn_later(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    array_add_text_once(held_back, message);
}

/* A replay server, and its place in a proxy. */
typedef struct {
    ReplayServer *server;
    StandIn stand_in;
    ForkUpstream live;
    char *parent; /* the trace's absolute path */
    char *parent_sha256;
} Service;

static void service_clear(Service *service)
{
    replay_server_free(service->server);
    fork_upstream_clear(&service->live);
    g_free(service->parent);
    g_free(service->parent_sha256);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Service, service_clear)

/* `move` is borrowed, and may be NULL. */
static gboolean service_init(Service *service, const Recording *recording,
                             const ReplayServeOptions *options, const FolderMove *move,
                             GError **error)
{
    /* No sandbox stands between a reply and the client's files, so warn before any is served. */
    g_autoptr(GPtrArray) redacted = redacted_calls(recording);
    if (redacted->len)
        command_warn("the trace has " REDACTED
                     " in %u call%s, which a client may write into a file",
                     redacted->len, page_plural(redacted->len));
    if (options->fork) {
        fork_upstream_init(&service->live, &service->stand_in, options->upstream,
                           options->listen != NULL);
        if (!options->listen && !fork_upstream_choose(&service->live, recording, error))
            return FALSE;
        service->parent = g_canonicalize_filename(recording->path, NULL);
        service->parent_sha256 = fork_hash_trace(recording->path);
    }
    const ReplayServerOptions server_options = {
        .recording = recording,
        .rules = {.loose = options->loose, .strict = options->strict, .move = move},
        .paced = options->paced,
        .fork = options->fork,
        .live = &service->live.backend,
        .warn = options->listen ? command_warn : warn_later,
    };
    service->server = replay_server_new(uv_default_loop(), &server_options, error);
    service->stand_in.front = service->server ? replay_server_backend(service->server) : NULL;
    return service->server != NULL;
}

static EventFork describe_fork(const Service *service, const ReplayServeOptions *options)
{
    return (EventFork){.parent = service->parent,
                       .parent_sha256 = service->parent_sha256,
                       .exchange = options->fork};
}

/* A trace that did not follow its parent to the point must not say that it did. Returns whether it
 * is kept. */
static gboolean settle_fork(const ReplaySummary *summary, const char *path)
{
    if (!replay_summary_has_mismatch(summary) && !summary->unservable)
        return TRUE;
    trace_store_discard(path);
    command_warn("%s is not kept, since the run did not follow the trace up to the fork", path);
    return FALSE;
}

/* `otherwise` is the status if the trace was followed. */
static int choose_status(const ReplaySummary *summary, int otherwise)
{
    if (replay_summary_has_mismatch(summary))
        return STATUS_DIFFERS;
    if (summary->unservable)
        return STATUS_INCONCLUSIVE;
    if (!summary->in_part || otherwise != STATUS_OK)
        return otherwise;
    command_warn("--strict cannot pass on a trace that is not whole; record it again");
    return STATUS_INCONCLUSIVE;
}

static gboolean listen_to_fork(Service *service, const Recording *recording,
                               const ReplayServeOptions *options, GError **error)
{
    g_autofree char *path =
        options->output ? g_strdup(options->output) : trace_store_new_path("fork", error);
    const Event start = {
        .kind = EVENT_START,
        .start = {.harness = recording->command_start->harness,
                  .frontend = "proxy",
                  .upstream = options->upstream,
                  .fork = describe_fork(service, options)},
    };
    const ProxyOptions proxy_options = {
        .listen = options->listen,
        .upstream = service->live.origin,
        .stand_in = &service->stand_in,
        .recorder = {.path = path,
                     .start_event = &start,
                     .profile = start.start.harness ? recording->profile : NULL,
                     .on_failure = command_tell},
    };
    if (!path || !serve_proxy(&proxy_options, NULL, error))
        return FALSE;
    settle_fork(replay_server_summary(service->server), path);
    return TRUE;
}

int replay_serve_listen(const Recording *recording, const ReplayServeOptions *options,
                        GError **error)
{
    g_auto(Service) service = {0};
    if (!service_init(&service, recording, options, NULL, error))
        return STATUS_USAGE;
    if (options->fork
            ? !listen_to_fork(&service, recording, options, error)
            : !serve_backend(uv_default_loop(), options->listen, service.stand_in.front, error))
        return STATUS_USAGE;
    const ReplaySummary *summary = replay_server_summary(service.server);
    g_autofree char *text = options->json ? NULL : replay_summary_describe(summary);
    if (text)
        puts(text);
    else
        running_print_json(replay_summary_to_json(summary));
    int status = choose_status(summary, STATUS_OK);
    if (status != STATUS_OK || summary->served)
        return status;
    command_warn("no recorded reply was asked for; is the client's base URL this address?");
    return STATUS_INCONCLUSIVE;
}

/* The command may have gone round the replay, to the real server. */
static void report_unheard(const Recording *recording, const RecordedExchange *unheard)
{
    const char *server = recording_server(recording, unheard);
    command_warn("none of the recorded replies of %s was asked for: the command did not use it, or "
                 "heeds no proxy. If it has moved, record the trace again.",
                 server ? server : "the recorded server");
}

static void report(const Recording *recording, const ReplaySummary *summary,
                   const OtherHosts *others)
{
    ARRAY_EACH (const char, message, held_back)
        command_tell(message);
    ARRAY_EACH (const char, host, others->refused)
        command_warn("a request for %s was refused; --allow-host lets one out", host);
    gboolean refused = summary->unmatched || summary->unservable;
    if (!refused && summary->served && summary->unheard)
        report_unheard(recording, summary->unheard);
    if (!refused && !summary->served)
        command_warn(
            "no recorded reply was asked for: the command asked no model, or went another way. "
            "A client that heeds no proxy needs --listen.");
    g_autofree char *text = replay_summary_describe(summary);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        command_tell(*line);
}

/* A wrapper that was recorded with --harness needs no such option again. */
static void share_profile(Recording *recording, RecordSpec *spec)
{
    const EventStart *start = recording->command_start;
    if (!spec->profile && start->harness && start->command &&
        g_strcmp0(start->command[0], spec->argv[0]) == 0)
        spec->profile = profile_load_builtin(start->harness, NULL);
    if (launch.profile) {
        profile_free(recording->profile);
        recording->profile = profile_load_file(launch.profile, NULL);
    }
}

/* Those of the trace, and those of --mcp. */
static GStrv list_servers(const Recording *recording)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) origins = recorded_client_origins(recording);
    g_strv_builder_addv(builder, (const char **)origins);
    if (launch.mcp)
        g_strv_builder_addv(builder, (const char **)launch.mcp);
    return g_strv_builder_end(builder);
}

int replay_serve_command(Recording *recording, char **words, const ReplayServeOptions *options,
                         GError **error)
{
    RecordSpec spec = {0};
    if (!launch_prepare(words, &spec, error))
        return STATUS_USAGE;
    share_profile(recording, &spec);
    g_autoptr(Profile) profile = spec.profile;
    g_autofree char *path = options->fork ? launch_trace_path(&spec, options->output, error) : NULL;
    if (options->fork && !path)
        return STATUS_INCONCLUSIVE;
    launch_set_variables(words, &spec);

    g_autofree char *workspace = realpath(".", NULL);
    g_autofree char *home =
        g_canonicalize_filename(g_getenv("HOME") ? g_getenv("HOME") : g_get_home_dir(), NULL);
    g_autoptr(FolderMove) move = folder_move_new(recording->command_start, workspace, home);
    g_auto(Service) service = {0};
    if (!service_init(&service, recording, options, move, error))
        return STATUS_USAGE;
    g_auto(OtherHosts) others = {0};
    g_auto(GStrv) servers = list_servers(recording);
    g_autofree char *base_path = recorded_client_base_path(recording);
    g_auto(GStrv) kept = base_path ? recorded_client_kept_variables(recording) : NULL;
    spec.stand_in = &service.stand_in;
    spec.routing.servers = (const char *const *)servers;
    if (options->fork) {
        spec.path = path;
        spec.provisional = TRUE;
        spec.fork = describe_fork(&service, options);
        spec.routing.kept = service.live.kept;
        spec.routing.upstream = options->upstream;
    } else {
        other_hosts_init(&others, &service.stand_in, (const char *const *)options->allowed_hosts);
        spec.routing.offline = TRUE;
        spec.routing.base_path = base_path;
        spec.routing.kept = (const char *const *)kept;
        /* A client that is not known may heed no proxy, and must not spend a real key then. */
        recorded_client_set_keys(recording, home, profile == NULL);
    }

    held_back = g_ptr_array_new_with_free_func(g_free);
    RecordEnd end = record_run(&spec, error);
    const ReplaySummary *summary = replay_server_summary(service.server);
    if (end.started)
        report(recording, summary, &others);
    g_clear_pointer(&held_back, g_ptr_array_unref);
    if (!end.started)
        return end.status;
    if (options->fork && settle_fork(summary, path))
        command_warn("recorded in %s", path);
    gboolean untested = summary->unheard || !(summary->served || summary->live);
    return choose_status(summary, end.status == 0 && untested ? STATUS_INCONCLUSIVE : end.status);
}
