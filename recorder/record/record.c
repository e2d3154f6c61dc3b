#include "recorder/record/record.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/builtin.h"
#include "base/error.h"
#include "policy/settings.h"
#include "profile/record_format.h"
#include "recorder/endpoint.h"
#include "recorder/proxy.h"
#include "recorder/record/channels.h"
#include "recorder/record/foreground.h"
#include "recorder/record/leftovers.h"
#include "recorder/record/recognise.h"
#include "recorder/record/routing.h"
#include "recorder/record/start_event.h"
#include "scenario/template.h"
#include "trace/store.h"

extern const Builtin builtin_any_agent[];

typedef struct {
    const RecordSpec *spec;
    const cJSON *section; /* the profile's `record` */
    const Settings *settings;
    cJSON *values; /* theirs */
    Folders places;
    cJSON *start;
    Routing *routing;
    ForegroundSignals signals;
} Recording;

G_GNUC_PRINTF(2, 3) static void tell(const Recording *recording, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    recording->spec->tell(message);
}

/* Arguments go after the harness's name, and after the user's own where a later one wins. */
static guint find_insertion(const Recording *recording)
{
    char *const *argv = recording->spec->argv;
    int at = recording->spec->profile ? recognise_program(recording->spec->profile, argv) : 0;
    if (at < 0) {
        for (at = 0; argv[at + 1] && strcmp(argv[at + 1], "--") != 0;)
            at++;
    }
    JSON_EACH (option, json_member(recording->section, "after")) {
        const char *value = NULL;
        int given = settings_find_option(argv, option->valuestring, &value);
        at = MAX(at, given);
    }
    return at + 1;
}

static void explain_silence(const Recording *recording, Recorder *recorder)
{
    g_autofree char *why =
        routing_explain(recording->routing, recording->section, recording->values);
    g_autofree char *message = g_strconcat(
        "no model traffic arrived: the command asked no model, or went another way.", why, NULL);
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "message", message);
    recorder_add_event(recorder, "warning", fields);
    recording->spec->tell(message);
}

static gboolean prepare(Recording *recording, Proxy *proxy, Channels *channels,
                        Invocation *invocation, GError **error)
{
    g_autofree char *program = realpath("/proc/self/exe", NULL);
    json_set_text(recording->values, "gatepost", program);
    json_set_text(recording->values, "gatepost_url", proxy_url(proxy));
    json_set_text(recording->values, "ca_file", proxy_ca_file(proxy));
    invocation_set(invocation, ENDPOINT_VARIABLE, proxy_url(proxy));
    g_autofree char *certificate = recording->routing->forwards ? proxy_certificate(proxy) : NULL;
    return routing_apply(recording->routing, invocation, recording->values, certificate, error) &&
           channels_open(channels, proxy_recorder(proxy), invocation, error) &&
           invocation_finish(invocation, error);
}

static void finish(const Recording *recording, Proxy *proxy, ForegroundEnd end)
{
    if (recorder_count_turns(proxy_recorder(proxy)) == 0)
        explain_silence(recording, proxy_recorder(proxy));
    g_autoptr(GError) error = NULL;
    if (proxy_finish(proxy, trace_series_describe_end(end.status, end.signal), &error))
        tell(recording, "recorded in %s", recording->spec->path);
    else
        tell(recording, "the trace is incomplete: %s", error->message);
}

static int run_behind(Recording *recording, uv_loop_t *loop, Proxy *proxy, Channels *channels,
                      GError **error)
{
    g_autoptr(Invocation) invocation =
        invocation_new(recording->settings, recording->spec->argv, find_insertion(recording));
    rlim_t mark = leftovers_new_mark();
    ForegroundEnd end = {.status = -1};
    if (prepare(recording, proxy, channels, invocation, error))
        end = foreground_run(loop, (char **)invocation->words->pdata, invocation->env,
                             &recording->signals, mark);
    if (end.error)
        tell(recording, "cannot run \"%s\": %s", recording->spec->argv[0], g_strerror(end.error));
    if (end.error || end.status < 0) {
        proxy_finish(proxy, cJSON_CreateObject(), NULL);
        trace_store_discard(recording->spec->path);
        return end.status;
    }
    channels_flush(channels);
    const LeftoversProxy leftovers = {
        .mark = mark,
        .listener_fd = fcntl(proxy_listener(proxy), F_DUPFD_CLOEXEC, 0),
        .url = json_text(recording->values, "gatepost_url"),
        .network = recording->routing->network,
        .upstream = recording->routing->upstream,
    };
    finish(recording, proxy, end);
    if (leftovers_serve(&leftovers, invocation))
        tell(recording, "processes that the command started are still running. Gatepost passes "
                        "their traffic on, unrecorded, until they end.");
    close(leftovers.listener_fd);
    return end.status;
}

static int run_in_loop(Recording *recording, uv_loop_t *loop, GError **error)
{
    const Routing *routing = recording->routing;
    Channels *channels =
        channels_new(loop, routing->network, recording->section, recording->values);
    ProxyOptions options = {
        .upstream = routing->upstream,
        .hosts = routing->forwards ? (const char *const *)routing->needs.hosts->pdata : NULL,
        .network = routing->network,
        .channels = channels_backend(channels),
        .withheld = channels_withheld(channels),
        .recorder = {.path = recording->spec->path,
                     .start = recording->start,
                     .profile = recording->spec->profile,
                     .places = &recording->places,
                     .hears_runs = channels_tell_runs(channels),
                     .on_failure = recording->spec->tell},
    };
    Proxy *proxy = proxy_new(loop, &options, error);
    int status = proxy ? run_behind(recording, loop, proxy, channels, error) : -1;
    channels_close(channels);
    return status;
}

static gboolean is_headless(const cJSON *section, const cJSON *values)
{
    const cJSON *condition = json_member(section, "headless");
    return condition && settings_allow(condition, NULL, values);
}

/* Stops for what a recording would change, and warns of what it will miss. */
static gboolean check_setup(const RecordSpec *spec, const cJSON *section, const cJSON *values,
                            GError **error)
{
    JSON_EACH (refusal, json_member(section, "refusals")) {
        g_autofree char *words = template_expand(json_text(refusal, "say"), values);
        if (settings_allow(refusal, NULL, values))
            return error_set(error, ERROR_INPUT, "cannot record this run without changing it: %s",
                             words);
    }
    JSON_EACH (warning, json_member(section, "warnings")) {
        g_autofree char *words = template_expand(json_text(warning, "say"), values);
        if (settings_allow(warning, NULL, values))
            spec->tell(words);
    }
    return TRUE;
}

static cJSON *describe_start(const Recording *recording, const char *version)
{
    const Profile *profile = recording->spec->profile;
    cJSON *start = cJSON_CreateObject();
    json_set_strv(start, "command", (const char *const *)recording->spec->argv);
    json_set_text(start, "harness", profile ? profile->name : NULL);
    json_set_text(start, "version", version);
    json_set_text(start, "frontend", json_text(recording->values, "frontend"));
    json_set_text(start, "home", recording->places.home);
    json_set(start, "workspace", start_event_describe_workspace(recording->places.workspace));
    cJSON *policy = start_event_describe_policy(profile, &recording->places);
    JSON_EACH (entry, json_member(recording->section, "policy")) {
        g_autofree char *text = template_expand(json_text(entry, "text"), recording->values);
        if (*text)
            start_event_add_policy(policy, json_text(entry, "path"), json_text(entry, "scope"),
                                   text, strlen(text));
    }
    json_set(start, "policy_files", policy);
    return start;
}

static void fit_profile(Profile *profile, const char *version)
{
    profile_select_version(profile, version);
    JSON_EACH (entry, json_member(profile->data, "memory")) {
        g_autofree char *path = start_event_move_path(profile, json_text(entry, "path"));
        json_set_text(entry, "path", path);
    }
}

int record_run(const RecordSpec *spec, GError **error)
{
    g_autofree char *workspace = realpath(".", NULL);
    if (!workspace) {
        error_set_errno(error, ERROR_RUN, "cannot find the working folder");
        return -1;
    }
    g_autofree char *home = g_canonicalize_filename(g_get_home_dir(), NULL);
    g_autofree char *version = spec->profile ? recognise_version(spec->profile, spec->argv) : NULL;
    if (spec->profile)
        fit_profile(spec->profile, version);
    g_autoptr(Document) any_agent = document_parse(builtin_any_agent->name, builtin_any_agent->data,
                                                   builtin_any_agent->len, &record_schema, NULL);
    const cJSON *own = spec->profile ? json_member(spec->profile->data, "record") : NULL;
    const cJSON *section = own ? own : any_agent->root;
    g_autoptr(Settings) settings = settings_new(section, spec->argv, workspace);
    cJSON *values = settings->values;
    json_set_text(values, "frontend", is_headless(section, values) ? "headless" : "terminal");
    if (spec->profile)
        profile_select_frontend(spec->profile, json_text(values, "frontend"));
    if (!check_setup(spec, section, values, error))
        return -1;
    g_autoptr(Routing) routing = routing_new(section, settings, spec->upstream, error);
    if (!routing)
        return -1;
    Recording recording = {
        .spec = spec,
        .section = section,
        .settings = settings,
        .values = values,
        .places = {.root = "/", .home = home, .workspace = workspace},
        .routing = routing,
    };
    g_autoptr(cJSON) start = describe_start(&recording, version);
    recording.start = start;
    foreground_prepare(&recording.signals);
    uv_loop_t loop;
    uv_loop_init(&loop);
    int status = run_in_loop(&recording, &loop, error);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return status;
}
