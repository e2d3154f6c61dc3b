#include "recorder/endpoint.h"

#include "base/error.h"
#include "base/pattern.h"
#include "recorder/reported_event.h"
#include "wire/coding.h"

static HttpCall *send_json(HttpReply *reply, int status, const char *key, cJSON *value /* taken */)
{
    g_autoptr(cJSON) body = cJSON_CreateObject();
    json_set(body, key, value);
    g_autofree char *text = json_print(body);
    return http_reply_whole(reply, status, "application/json", text, strlen(text));
}

static HttpCall *refuse(HttpReply *reply, int status, const char *why)
{
    return send_json(reply, status, "error", cJSON_CreateString(why));
}

static cJSON *parse_lines(const char *text, size_t len, GError **error)
{
    g_autoptr(cJSON) events = cJSON_CreateArray();
    const char *end = text + len;
    for (int number = 1; text < end; number++) {
        const char *newline = memchr(text, '\n', end - text);
        g_autofree char *line = g_strstrip(g_strndup(text, (newline ? newline : end) - text));
        text = newline ? newline + 1 : end;
        if (*line && !cJSON_AddItemToArray(events, json_parse(line, strlen(line)))) {
            error_set(error, ERROR_INPUT, "line %d is not JSON", number);
            return NULL;
        }
    }
    return g_steal_pointer(&events);
}

/* An array, from one object, an array or JSON Lines. */
static cJSON *parse_events(GBytes *body, GError **error)
{
    cJSON *whole = json_parse_bytes(body);
    if (!whole)
        return parse_lines(g_bytes_get_data(body, NULL), g_bytes_get_size(body), error);
    if (cJSON_IsArray(whole))
        return whole;
    cJSON *events = cJSON_CreateArray();
    cJSON_AddItemToArray(events, whole);
    return events;
}

static gboolean check_events(const cJSON *events, GError **error)
{
    int number = 0;
    JSON_EACH (event, events) {
        number++;
        if (!reported_event_check(event, error)) {
            g_prefix_error(error, "event %d: ", number);
            return FALSE;
        }
    }
    return number > 0 || error_set(error, ERROR_INPUT, "the body holds no event");
}

/* JSON may hold a key twice. */
static void remove_key(cJSON *event, const char *key)
{
    while (json_member(event, key))
        cJSON_DeleteItemFromObjectCaseSensitive(event, key);
}

static HttpCall *take_events(Recorder *recorder, const HttpRequest *request, HttpReply *reply)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) body =
        wire_decode(http_headers_get(request->headers, "Content-Encoding"), request->body, &error);
    if (body && g_bytes_get_size(body) > ENDPOINT_MAX_BYTES)
        return refuse(reply, 413, "the body is over 16 MiB; send fewer events at a time");
    g_autoptr(cJSON) events = body ? parse_events(body, &error) : NULL;
    if (!events || !check_events(events, &error))
        return refuse(reply, 400, error->message);
    gboolean from_tap = strcmp(request->target, ENDPOINT_TAP_PATH) == 0;
    for (cJSON *event = events->child; recorder && event; event = event->next) {
        remove_key(event, "carried");
        if (!from_tap)
            remove_key(event, "lost");
        reported_event_record(recorder, event);
    }
    return send_json(reply, 200, "accepted", cJSON_CreateNumber(cJSON_GetArraySize(events)));
}

static HttpCall *serve(HttpBackend *front, HttpRequest *request, HttpReply *reply)
{
    Endpoint *endpoint = (Endpoint *)front;
    if (endpoint->withheld && pattern_match(endpoint->withheld, request->target))
        return refuse(reply, 404, "this request was made only because of the recording");
    if (request->origin || !g_str_has_prefix(request->target, "/gatepost/"))
        return endpoint->traffic->open(endpoint->traffic, request, reply);
    if (endpoint->channels && g_str_has_prefix(request->target, ENDPOINT_CHANNELS_PATH))
        return endpoint->channels->open(endpoint->channels, request, reply);
    if (strcmp(request->target, ENDPOINT_PATH) == 0)
        return send_json(reply, 200, "format", cJSON_CreateNumber(1));
    if (strcmp(request->target, ENDPOINT_EVENTS_PATH) != 0 &&
        strcmp(request->target, ENDPOINT_TAP_PATH) != 0)
        return refuse(reply, 404, "no such path; POST events to " ENDPOINT_EVENTS_PATH);
    if (strcmp(request->method, "POST") != 0)
        return refuse(reply, 405, "send events with POST");
    return take_events(endpoint->recorder, request, reply);
}

void endpoint_init(Endpoint *endpoint, Recorder *recorder, HttpBackend *channels,
                   const char *withheld)
{
    *endpoint = (Endpoint){
        .front.open = serve, .recorder = recorder, .channels = channels, .withheld = withheld};
    endpoint->traffic = recorder ? recorder_backend(recorder) : NULL;
}
