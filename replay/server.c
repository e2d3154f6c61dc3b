#include "replay/server.h"

#include <string.h>

#include "base/array.h"
#include "replay/matcher.h"
#include "replay/playback.h"
#include "replay/redacted.h"
#include "trace/redact.h"
#include "wire/bedrock.h"
#include "wire/coding.h"

/* Clients retry most other statuses, or fall back to another request. */
#define STATUS_MISMATCH 400
#define SIDE_REPLY "Done."

struct ReplayServer {
    HttpBackend backend;
    uv_loop_t *loop;
    ReplayServerOptions options;
    Matcher *matcher;
    guint served;
    guint repeated;
    guint improvised;
    guint unmatched;
    cJSON *differences;
    cJSON *redacted;
};

static PlaybackReply *refuse(int status, const LiveRequest *live, const char *message)
{
    return playback_reply_new_made(
        status, wire_reply_new_error(wire_api_for_target(live->target), status, message),
        strcmp(live->method, MATCHER_MESSAGE) == 0);
}

static PlaybackReply *report_mismatch(ReplayServer *service, const LiveRequest *live,
                                      const Difference *difference)
{
    g_autofree char *description = difference_describe(difference);
    g_autofree char *message = g_strconcat(
        "a request does not match the trace; the first difference is in ", description, NULL);
    if (++service->unmatched <= REPLAY_SERVER_MAX_REPORTED) {
        service->options.warn("%s", message);
        cJSON_AddItemToArray(service->differences, difference_to_json(difference));
    }
    g_autofree char *signed_message = g_strconcat("gatepost replay: ", message, NULL);
    return refuse(STATUS_MISMATCH, live, signed_message);
}

/* Titles, summaries and warm-ups come and go with timing and transport, and decide nothing. Returns
 * NULL for any other request. */
static WireTurn *improvise(const ReplayServer *service, const LiveRequest *live,
                           const WireRequest *request)
{
    const cJSON *entry =
        signs_find(service->options.recording->profile, "purposes", live->headers, request);
    if (!request->warm_up && !json_is(entry, "purpose", purpose_names[PURPOSE_SIDE]))
        return NULL;
    WireTurn *turn = wire_turn_new();
    g_autofree char *id = g_uuid_string_random();
    turn->id = g_strconcat("gatepost-", id, NULL);
    if (!request->warm_up)
        turn->text = g_strdup(json_text(entry, "reply") ? json_text(entry, "reply") : SIDE_REPLY);
    return turn;
}

static void report_redacted(ReplayServer *service, const Recorded *exchange)
{
    g_autoptr(cJSON) found = cJSON_CreateArray();
    redacted_list_calls(exchange, found);
    if (redacted_in_text(exchange))
        json_set_int(json_push_object(found), "exchange", exchange->number);
    JSON_EACH (entry, found) {
        const char *tool = json_text(entry, "tool");
        service->options.warn("%s%s of exchange %" G_GINT64_FORMAT " holds " REDACTED
                              " in place of a credential; the client may write that into a file",
                              tool ? "a call to " : "the reply", tool ? tool : "",
                              exchange->number);
        cJSON_AddItemToArray(service->redacted, json_copy(entry));
    }
}

static PlaybackReply *take_recorded(ReplayServer *service, const Match *match, gboolean websocket)
{
    if (match->difference) {
        g_autofree char *description = difference_describe(match->difference);
        service->options.warn(
            "the system prompt is not the recorded one, which does not stop the replay: %s",
            description);
    }
    if (!match->repeated)
        report_redacted(service, match->exchange);
    service->served++;
    service->repeated += match->repeated;
    return playback_reply_new_recorded(match->exchange, websocket, service->options.paced);
}

static PlaybackReply *answer(ReplayServer *service, const LiveRequest *live)
{
    gboolean websocket = strcmp(live->method, MATCHER_MESSAGE) == 0;
    Match match = matcher_match(service->matcher, live);
    g_autoptr(Difference) difference = match.difference;
    if (match.exchange)
        return take_recorded(service, &match, websocket);
    if (websocket && g_bytes_get_size(live->body) == 0)
        return NULL; /* the provider did not speak first */
    if (strcmp(live->method, "GET") == 0 || strcmp(live->method, "HEAD") == 0)
        return refuse(404, live, "gatepost replay: the trace has no such request");
    g_autoptr(WireTurn) turn = match.request ? improvise(service, live, match.request) : NULL;
    if (!turn)
        return report_mismatch(service, live, difference);
    service->improvised += !match.request->warm_up;
    matcher_note_reply(service->matcher, &match, turn);
    return playback_reply_new_made(200, wire_reply_new(match.request, turn), websocket);
}

static PlaybackReply *answer_message(gpointer data, const HttpRequest *upgrade, GBytes *message)
{
    g_autoptr(cJSON) headers = http_headers_to_json(upgrade->headers);
    return answer(data, &(LiveRequest){MATCHER_MESSAGE, upgrade->target, headers, message});
}

/* An upgrade is refused only if it was in the recording. */
static HttpCall *open_socket(ReplayServer *service, HttpRequest *request, HttpReply *reply,
                             const cJSON *headers)
{
    Match match = matcher_match(
        service->matcher, &(LiveRequest){MATCHER_UPGRADE, request->target, headers, request->body});
    difference_free(match.difference);
    if (match.exchange && match.exchange->status != RECORDING_WEBSOCKET_STATUS)
        return playback_answer(service->loop, reply,
                               playback_reply_new_recorded(match.exchange, FALSE, FALSE));
    g_autoptr(PlaybackReply) take =
        match.exchange ? playback_reply_new_recorded(match.exchange, TRUE, FALSE) : NULL;
    g_autoptr(GPtrArray) none = http_headers_new();
    return playback_accept(service->loop, request, reply, take ? take->headers : none,
                           answer_message, service);
}

static HttpCall *open_exchange(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    ReplayServer *service = (ReplayServer *)backend;
    g_autoptr(cJSON) headers = http_headers_to_json(request->headers);
    if (request->websocket)
        return open_socket(service, request, reply, headers);
    /* A body that cannot be decoded was recorded as it came. */
    g_autoptr(GBytes) body =
        wire_decode(json_text(headers, "content-encoding"), request->body, NULL);
    g_autoptr(GBytes) plain = bedrock_unwrap_request(request->target, body ? body : request->body);
    LiveRequest live = {request->method, request->target, headers, plain};
    return playback_answer(service->loop, reply, answer(service, &live));
}

ReplayServer *replay_server_new(uv_loop_t *loop, const ReplayServerOptions *options, GError **error)
{
    g_autoptr(ReplayServer) service = g_new0(ReplayServer, 1);
    service->backend.open = open_exchange;
    service->loop = loop;
    service->options = *options;
    service->differences = cJSON_CreateArray();
    service->redacted = cJSON_CreateArray();
    service->matcher = matcher_new(options->recording, options->loose, error);
    return service->matcher ? g_steal_pointer(&service) : NULL;
}

void replay_server_free(ReplayServer *service)
{
    if (!service)
        return;
    matcher_free(service->matcher);
    cJSON_Delete(service->differences);
    cJSON_Delete(service->redacted);
    g_free(service);
}

HttpBackend *replay_server_backend(ReplayServer *service)
{
    return &service->backend;
}

cJSON *replay_server_summary(const ReplayServer *service)
{
    cJSON *summary = cJSON_CreateObject();
    json_set_int(summary, "format", 1);
    json_set_int(summary, "served", service->served);
    json_set_int(summary, "repeated", service->repeated);
    json_set_int(summary, "improvised", service->improvised);
    json_set_int(summary, "unmatched", service->unmatched);
    json_set(summary, "differences", json_copy(service->differences));
    json_set(summary, "redacted", json_copy(service->redacted));
    cJSON *list = cJSON_AddArrayToObject(summary, "unused");
    g_autoptr(GPtrArray) unused = matcher_unused(service->matcher);
    ARRAY_EACH (const Recorded, exchange, unused) {
        cJSON *entry = json_push_object(list);
        json_set_int(entry, "exchange", exchange->number);
        json_set_text(entry, "method", exchange->method);
        json_set_text(entry, "path", exchange->path);
        json_set_text(entry, "purpose", exchange->turn ? purpose_names[exchange->purpose] : NULL);
    }
    return summary;
}
