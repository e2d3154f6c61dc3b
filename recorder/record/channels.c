#include "recorder/record/channels.h"

#include "base/array.h"
#include "net/upstream.h"
#include "policy/settings.h"
#include "recorder/endpoint.h"
#include "recorder/record/mode_log.h"
#include "recorder/record/otlp.h"
#include "recorder/record/routing.h"
#include "recorder/record/tail.h"
#include "scenario/template.h"
#include "wire/coding.h"

#define TAIL_INTERVAL_MS 500

typedef struct {
    const RecordChannel *spec;
    const cJSON *values;
    Tail *tail;         /* for a log; the writer thread's, once the harness runs */
    ModeLog *modes;     /* shared by all, and the writer thread's */
    Upstream *relay;    /* to the user's own collector */
    char *relay_target; /* the path there */
} Channel;

struct Channels {
    HttpBackend backend;
    uv_timer_t timer;
    const cJSON *values;
    GPtrArray *list; /* of Channel */
    Recorder *recorder;
    ModeLog *modes;
};

/* What the writer thread is to read. */
typedef struct {
    const Channel *channel;
    HttpRequest *request; /* NULL to read the log */
} Delivery;

static cJSON *read_post(const Channel *channel, const HttpRequest *request)
{
    g_autoptr(GBytes) body = wire_decode_partly(
        http_headers_get(request->headers, "Content-Encoding"), request->body, NULL);
    if (channel->spec->format == CHANNEL_FORMAT_OTLP)
        return otlp_read_logs(body);
    cJSON *records = cJSON_CreateArray();
    cJSON_AddItemToArray(records, json_parse_bytes(body));
    return records;
}

static void read_delivery(CallTracker *tracker, void *data, gint64 time_us)
{
    g_autofree Delivery *delivery = data;
    g_autoptr(HttpRequest) request = delivery->request;
    const Channel *channel = delivery->channel;
    g_autoptr(cJSON) records = request ? read_post(channel, request) : tail_read(channel->tail);
    JSON_EACH (record, records)
        mode_log_read(channel->modes, &channel->spec->modes, channel->values, record, time_us,
                      tracker);
    JSON_EACH (record, records) {
        Observation *observation =
            observation_read(channel->spec, channel->values, record, time_us);
        if (observation)
            call_tracker_add_observation(tracker, observation);
    }
}

static void deliver(Channels *channels, const Channel *channel, HttpRequest *request)
{
    Delivery *delivery = g_new(Delivery, 1);
    *delivery = (Delivery){channel, request ? http_request_ref(request) : NULL};
    recorder_defer(channels->recorder, read_delivery, delivery);
}

static Channel *find_channel(const Channels *channels, const char *witness)
{
    ARRAY_EACH (Channel, channel, channels->list) {
        if (g_strcmp0(channel->spec->witness, witness) == 0)
            return channel;
    }
    return NULL;
}

/* The user's collector gets the request as it was, and the harness gets the collector's answer. */
static HttpCall *pass_on(const Channel *channel, const HttpRequest *request, HttpReply *reply)
{
    g_autoptr(HttpRequest) copy = http_request_new(request->method, channel->relay_target);
    ARRAY_EACH (const HttpHeader, header, request->headers)
        http_headers_add(copy->headers, header->name, header->value);
    g_bytes_unref(copy->body);
    copy->body = g_bytes_ref(request->body);
    HttpBackend *collector = upstream_backend(channel->relay);
    return collector->open(collector, copy, reply);
}

static HttpCall *serve(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    Channels *channels = (Channels *)backend;
    const char *rest = request->target + strlen(ENDPOINT_CHANNELS_PATH);
    g_autofree char *witness = g_strndup(rest, strcspn(rest, "/?"));
    const Channel *channel = find_channel(channels, witness);
    if (!channel)
        return http_reply_error(reply, 404, "this recording has no such channel");
    /* An exporter that is given one address for everything sends metrics and spans there too. */
    const char *type = http_headers_get(request->headers, "Content-Type");
    gboolean is_binary = type && strstr(type, "protobuf");
    if (!g_str_has_suffix(rest, "/v1/metrics") &&
        !(is_binary && g_str_has_suffix(rest, "/v1/traces")))
        deliver(channels, channel, request);
    if (channel->relay)
        return pass_on(channel, request, reply);
    if (is_binary)
        return http_reply_whole(reply, 200, type, "", 0);
    return http_reply_whole(reply, 200, "application/json", "{}", 2);
}

static void channel_free(Channel *channel)
{
    tail_free(channel->tail);
    upstream_close(channel->relay);
    g_free(channel->relay_target);
    g_free(channel);
}

/* NULL if the user's collector is not one that can be relayed to. */
static Channel *channel_new(uv_loop_t *loop, Network *network, const RecordChannel *spec,
                            const cJSON *values)
{
    Channel *channel = g_new0(Channel, 1);
    channel->spec = spec;
    channel->values = values;
    if (spec->file) {
        g_autofree char *pattern = template_expand_path(spec->file, values);
        channel->tail = tail_new(pattern);
    }
    if (!spec->relay)
        return channel;
    g_autofree char *url = template_expand(spec->relay, values);
    const char *path = NULL;
    g_autofree char *origin = routing_split_url(url, &path);
    channel->relay = origin ? upstream_new(loop, network, origin, FALSE, NULL) : NULL;
    channel->relay_target = g_strdup(path && *path ? path : "/");
    if (!channel->relay)
        g_clear_pointer(&channel, channel_free);
    return channel;
}

static gboolean is_wanted(const Channels *channels, const RecordChannel *spec)
{
    return (!spec->beside || find_channel(channels, spec->beside)) &&
           !find_channel(channels, spec->witness) && !find_channel(channels, spec->instead_of) &&
           settings_match(&spec->condition, NULL, channels->values);
}

Channels *channels_new(uv_loop_t *loop, Network *network, const RecordSection *section,
                       const cJSON *values)
{
    Channels *channels = g_new0(Channels, 1);
    channels->backend.open = serve;
    channels->modes = mode_log_new();
    channels->values = values;
    channels->list = g_ptr_array_new_with_free_func((GDestroyNotify)channel_free);
    uv_timer_init(loop, &channels->timer);
    channels->timer.data = channels;
    ARRAY_EACH (const RecordChannel, spec, section->channels) {
        gboolean wanted = is_wanted(channels, spec);
        Channel *channel = wanted ? channel_new(loop, network, spec, values) : NULL;
        if (!channel)
            continue;
        channel->modes = channels->modes;
        g_ptr_array_add(channels->list, channel);
    }
    return channels;
}

gboolean channels_tell_runs(const Channels *channels)
{
    ARRAY_EACH (const Channel, channel, channels->list) {
        ARRAY_EACH (const ChannelRule, rule, channel->spec->rules) {
            for (guint i = 0; i < rule->says->len; i++) {
                if (g_array_index(rule->says, Claim, i) == CLAIM_RAN)
                    return TRUE;
            }
        }
    }
    return FALSE;
}

const char *channels_withheld(const Channels *channels)
{
    ARRAY_EACH (const Channel, channel, channels->list) {
        const RecordChannel *spec = channel->spec;
        if (spec->caused_paths && settings_match(&spec->caused_condition, NULL, channels->values))
            return spec->caused_paths;
    }
    return NULL;
}

HttpBackend *channels_backend(Channels *channels)
{
    return &channels->backend;
}

void channels_flush(Channels *channels)
{
    ARRAY_EACH (const Channel, channel, channels->list) {
        if (channel->tail)
            deliver(channels, channel, NULL);
    }
}

static void on_tick(uv_timer_t *timer)
{
    channels_flush(timer->data);
}

gboolean channels_open(Channels *channels, Recorder *recorder, Invocation *invocation,
                       GError **error)
{
    channels->recorder = recorder;
    g_autoptr(cJSON) known = json_copy(channels->values);
    ARRAY_EACH (const Channel, channel, channels->list) {
        g_autofree char *url = g_strconcat(json_text(known, "gatepost_url"), ENDPOINT_CHANNELS_PATH,
                                           channel->spec->witness, NULL);
        json_set_text(known, "channel_url", url);
        if (!invocation_add(invocation, &channel->spec->additions, known, error))
            return FALSE;
        if (channel->tail)
            uv_timer_start(&channels->timer, on_tick, TAIL_INTERVAL_MS, TAIL_INTERVAL_MS);
    }
    return TRUE;
}

void channels_follow(Channels *channels, const RecordSection *section, const cJSON *values)
{
    channels->values = values;
    ARRAY_EACH (Channel, channel, channels->list)
        channel->values = values;
    ARRAY_EACH (const RecordChannel, spec, section->channels) {
        if (!spec->file || spec->relay || !is_wanted(channels, spec))
            continue;
        Channel *channel = channel_new(NULL, NULL, spec, values);
        channel->modes = channels->modes;
        g_ptr_array_add(channels->list, channel);
        uv_timer_start(&channels->timer, on_tick, TAIL_INTERVAL_MS, TAIL_INTERVAL_MS);
    }
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void channels_close(Channels *channels)
{
    g_ptr_array_unref(channels->list);
    mode_log_free(channels->modes);
    uv_close((uv_handle_t *)&channels->timer, on_closed);
}
