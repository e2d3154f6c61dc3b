#include "recorder/record/record.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "base/builtin.h"
#include "base/error.h"
#include "policy/settings.h"
#include "profile/record_format.h"
#include "recorder/endpoint.h"
#include "recorder/record/channels.h"
#include "recorder/record/foreground.h"
#include "recorder/record/launches.h"
#include "recorder/record/leftovers.h"
#include "recorder/record/program.h"
#include "recorder/record/start_event.h"
#include "scenario/template.h"
#include "trace/reader.h"
#include "trace/store.h"

extern const Builtin builtin_any_agent[];

typedef struct {
    const RecordSpec *spec;
    const RecordSection *section;
    const Settings *settings;
    Folders folders;
    const Event *start;
    const Routing *routing;
    ForegroundSignals signals;
} RecordState;

G_GNUC_PRINTF(2, 3) static void tell(const RecordState *recording, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    recording->spec->tell(message);
}

/* Arguments go after the harness's name, and after the user's own where a later one wins. */
static guint find_insertion(const RecordState *recording)
{
    char *const *argv = recording->spec->argv;
    int at = recording->spec->profile ? program_find_word(recording->spec->profile, argv) : 0;
    if (at < 0) {
        for (at = 0; argv[at + 1] && strcmp(argv[at + 1], "--") != 0;)
            at++;
    }
    ARRAY_EACH (const char, option, recording->section->after) {
        const char *value = NULL;
        int given = settings_find_option(argv, option, &value);
        at = MAX(at, given);
    }
    return at + 1;
}

/* Points the command at the recorder and its channels, which may be NULL. */
static gboolean prepare_invocation(const RecordState *recording, Proxy *proxy, Channels *channels,
                                   Invocation *invocation, GError **error)
{
    cJSON *values = recording->settings->values;
    g_autofree char *program = realpath("/proc/self/exe", NULL);
    json_set_text(values, "gatepost", program);
    json_set_text(values, "gatepost_url", proxy_url(proxy));
    json_set_text(values, "ca_file", proxy_ca_file(proxy));
    invocation_set(invocation, ENDPOINT_VARIABLE, proxy_url(proxy));
    g_autofree char *certificate = recording->routing->forwards ? proxy_certificate(proxy) : NULL;
    return routing_apply(recording->routing, invocation, certificate, error) &&
           (!channels || channels_open(channels, proxy_recorder(proxy), invocation, error)) &&
           invocation_finish(invocation, error);
}

/* Such a server's traffic is not in the trace, so a replay would leave the client to the real one.
 * Returns whether there is one.
 */
static gboolean warn_of_silent_servers(const RecordState *recording)
{
    const char *const *servers = recording->spec->routing.servers;
    if (!servers || recording->spec->stand_in ||
        !g_file_test(recording->spec->path, G_FILE_TEST_IS_REGULAR))
        return FALSE;
    g_autoptr(TraceReader) reader = trace_reader_open(recording->spec->path, NULL);
    g_autoptr(GPtrArray) origins = g_ptr_array_new_with_free_func(g_free);
    for (Event *event; reader && (event = trace_reader_read(reader)); event_free(event)) {
        if (event->kind == EVENT_EXCHANGE)
            array_add_text_once(origins, event->http.origin);
    }
    gboolean any = FALSE;
    for (; *servers; servers++) {
        gboolean heard = FALSE;
        ARRAY_EACH (const char, origin, origins)
            heard |= http_same_origin(origin, *servers);
        any |= !heard;
        if (!heard)
            tell(recording,
                 "nothing was recorded of %s: the command did not use it, or heeds no proxy",
                 *servers);
    }
    return any;
}

static void close_trace(const RecordState *recording, Proxy *proxy, ForegroundEnd end)
{
    Recorder *recorder = proxy_recorder(proxy);
    if (recorder_count_turns(recorder) == 0) {
        g_autofree char *why = routing_explain(recording->routing);
        g_autofree char *message = g_strconcat(
            "no model traffic arrived: the command asked no model, or went another way.", why,
            NULL);
        recorder_add(recorder, &(Event){.kind = EVENT_WARNING, .warning.message = message});
        recording->spec->tell(message);
    }
    Event event = trace_series_end_event(end.status, end.signal);
    g_autoptr(GError) error = NULL;
    if (!proxy_close(proxy, &event, &error))
        tell(recording, "the trace is incomplete: %s", error->message);
    else if (!recording->spec->provisional)
        tell(recording, "recorded in %s", recording->spec->path);
}

/* Closes the proxy, whatever happens. */
static RecordEnd run_command(const RecordState *recording, uv_loop_t *loop, Proxy *proxy,
                             Channels *channels, GError **error)
{
    g_autoptr(Invocation) invocation =
        invocation_new(recording->settings, recording->spec->argv, find_insertion(recording));
    rlim_t mark = leftovers_new_mark();
    LaunchesSpec watched = {proxy_recorder(proxy), channels,   recording->spec->profile,
                            recording->start,      invocation, mark};
    G_GNUC_UNUSED g_autoptr(Launches) launches = channels ? launches_new(&watched) : NULL;
    ForegroundEnd end = {.status = -1};
    if (prepare_invocation(recording, proxy, channels, invocation, error))
        end = foreground_run(loop, (char **)invocation->words->pdata, invocation->env,
                             &recording->signals, mark);
    if (end.error)
        tell(recording, "cannot run \"%s\": %s", recording->spec->argv[0], g_strerror(end.error));
    RecordEnd result = {.status = end.status,
                        .started = !end.error && end.status >= 0,
                        .interrupted = end.interrupted};
    /* What outlives a replay is left with no proxy, so that it reaches no upstream either. */
    if (!result.started || !recording->spec->path) {
        proxy_close(proxy, &(Event){.kind = EVENT_END}, NULL);
        if (recording->spec->path)
            trace_store_discard(recording->spec->path);
        return result;
    }
    channels_flush(channels);
    const LeftoversProxy leftovers = {
        .mark = mark,
        .listener_fd = fcntl(proxy_listener(proxy), F_DUPFD_CLOEXEC, 0),
        .url = json_text(recording->settings->values, "gatepost_url"),
        .network = recording->routing->network,
        .upstream = recording->routing->upstream,
    };
    close_trace(recording, proxy, end);
    result.server_unheard = warn_of_silent_servers(recording);
    if (leftovers_serve(&leftovers, invocation))
        tell(recording, "processes that the command started are still running. Gatepost passes "
                        "their traffic on, unrecorded, until they end.");
    close(leftovers.listener_fd);
    return result;
}

static RecordEnd run_with_proxy(const RecordState *recording, GError **error)
{
    uv_loop_t *loop = uv_default_loop();
    const RecordSpec *spec = recording->spec;
    const Routing *routing = recording->routing;
    ProxyOptions options = {
        .upstream = routing->upstream,
        .hosts = routing->forwards ? (const char *const *)routing->needs.hosts->pdata : NULL,
        .network = routing->network,
        .stand_in = spec->stand_in,
        .recorder = {.path = spec->path,
                     .start_event = recording->start,
                     .profile = spec->profile,
                     .folders = &recording->folders,
                     .on_failure = spec->tell},
    };
    Channels *channels = NULL;
    if (spec->path) {
        channels =
            channels_new(loop, routing->network, recording->section, recording->settings->values);
        options.channels = channels_backend(channels);
        options.withheld = channels_withheld(channels);
        options.recorder.has_run_witness = channels_tell_runs(channels);
    }
    Proxy *proxy = proxy_new(loop, &options, error);
    RecordEnd end =
        proxy ? run_command(recording, loop, proxy, channels, error) : (RecordEnd){.status = -1};
    g_clear_pointer(&channels, channels_close);
    uv_run(loop, UV_RUN_DEFAULT);
    return end;
}

/* Stops for what a recording would change, and warns of what it will miss. */
static gboolean check_setup(const RecordSpec *spec, const RecordSection *section,
                            const cJSON *values, GError **error)
{
    ARRAY_EACH (const RecordHint, refusal, section->refusals) {
        g_autofree char *words = template_expand(refusal->say, values);
        if (settings_match(&refusal->condition, NULL, values))
            return error_set(error, ERROR_INPUT, "cannot record this run without changing it: %s",
                             words);
    }
    ARRAY_EACH (const RecordHint, warning, section->warnings) {
        g_autofree char *words = template_expand(warning->say, values);
        if (settings_match(&warning->condition, NULL, values))
            spec->tell(words);
    }
    return TRUE;
}

RecordEnd record_run(const RecordSpec *spec, GError **error)
{
    const RecordEnd failed = {.status = -1};
    g_autofree char *workspace = realpath(".", NULL);
    if (!workspace) {
        error_set_errno(error, ERROR_RUN, "cannot find the working folder");
        return failed;
    }
    Profile *profile = spec->profile;
    g_autofree char *version = profile ? program_find_version(profile, spec->argv) : NULL;
    if (profile)
        profile_select_version(profile, version);

    g_autoptr(Document) document = document_parse(builtin_any_agent->name, builtin_any_agent->data,
                                                  builtin_any_agent->len, &record_schema, NULL);
    g_autoptr(RecordSection) any_agent = record_section_new(document->root);
    const RecordSection *section = profile && profile->record->given ? profile->record : any_agent;
    g_autofree char *home = g_canonicalize_filename(g_get_home_dir(), NULL);
    Folders folders = {.root = "/", .home = home, .workspace = workspace};
    SettingsCommand command = settings_own_command(spec->argv);
    g_autoptr(Settings) settings = settings_new_for(section, &command, &folders);
    cJSON *values = settings->values;
    gboolean reaches_proxy = !spec->routing.offline && proxy_variables_any_set(settings->env);
    if (section == any_agent)
        json_set_text(values, "proxy", reaches_proxy ? "true" : "");
    Frontend frontend = program_guess_frontend(profile, spec->argv, settings);
    json_set_text(values, "frontend", frontend_names[frontend]);
    if (profile) {
        profile_fit_frontend(profile, frontend);
        policy_move_memory(profile, settings->search);
    }
    if (!check_setup(spec, section, values, error))
        return failed;
    g_autoptr(Routing) routing = routing_new(section, settings, &spec->routing, error);
    if (!routing)
        return failed;
    if (spec->routing.offline && !routing->needs.sealed)
        spec->tell("the harness's settings choose its proxy, so hosts other than the model's stay "
                   "within its reach");

    RecordState recording = {
        .spec = spec,
        .section = section,
        .settings = settings,
        .folders = folders,
        .routing = routing,
    };
    StartSpec first = {profile, version, spec->argv, settings,
                       .frontend = program_find_frontend(profile, spec->argv, settings)};
    g_autoptr(Event) start = spec->path ? start_event_new(&first) : NULL;
    if (start) {
        start->start.fork = spec->fork;
        start->start.upstream = routing->upstream;
    }
    recording.start = start;
    foreground_prepare(&recording.signals);
    return run_with_proxy(&recording, error);
}
