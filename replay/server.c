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
    ReplaySummary summary;
};

static PlaybackReply *refuse(int status, const LiveRequest *live, const char *message)
{
    return playback_reply_new_generated(
        status, wire_reply_new_error(wire_api_for_target(live->target), status, message),
        strcmp(live->method, MATCHER_MESSAGE) == 0);
}

/* Takes `taken`. */
static PlaybackReply *report_mismatch(ReplayServer *server, const LiveRequest *live,
                                      Difference *taken)
{
    g_autoptr(Difference) difference = taken;
    g_autofree char *description = difference_describe(difference);
    g_autofree char *message = g_strconcat(
        "a request does not match the trace; the first difference is in ", description, NULL);
    if (++server->summary.unmatched <= REPLAY_SERVER_MAX_REPORTED) {
        server->options.warn("%s", message);
        g_ptr_array_add(server->summary.differences, g_steal_pointer(&difference));
    }
    g_autofree char *signed_message = g_strconcat("gatepost replay: ", message, NULL);
    return refuse(STATUS_MISMATCH, live, signed_message);
}

/* Titles, summaries and warm-ups come and go with timing and transport, and decide nothing. Returns
 * NULL for any other request. */
static WireTurn *improvise(const ReplayServer *server, const LiveRequest *live,
                           const WireRequest *request)
{
    const PurposeRule *rule =
        signs_find_purpose(server->options.recording->profile, live->headers, request);
    if (!request->warm_up && !(rule && rule->purpose == PURPOSE_SIDE))
        return NULL;
    WireTurn *turn = wire_turn_new();
    g_autofree char *id = g_uuid_string_random();
    turn->id = g_strconcat("gatepost-", id, NULL);
    if (!request->warm_up)
        turn->text = g_strdup(rule->reply ? rule->reply : SIDE_REPLY);
    return turn;
}

static void report_redacted(ReplayServer *server, const RecordedExchange *exchange)
{
    GPtrArray *redacted = server->summary.redacted;
    guint known = redacted->len;
    redacted_add_reply(redacted, exchange);
    for (guint i = known; i < redacted->len; i++) {
        const WireCall *call = ((const Redaction *)redacted->pdata[i])->call;
        const char *tool = call ? call->name : NULL;
        server->options.warn("%s%s of exchange %" G_GINT64_FORMAT " holds " REDACTED
                             " in place of a credential; the client may write that into a file",
                             tool ? "a call to " : "the reply", tool ? tool : "", exchange->number);
    }
}

static PlaybackReply *serve_recorded(ReplayServer *server, const Match *match, gboolean websocket)
{
    if (match->difference) {
        g_autofree char *description = difference_describe(match->difference);
        server->options.warn(
            "the system prompt is not the recorded one, which does not stop the replay: %s",
            description);
    }
    if (!match->repeated)
        report_redacted(server, match->exchange);
    server->summary.served++;
    server->summary.repeated += match->repeated;
    return playback_reply_new_recorded(match->exchange, websocket, server->options.paced);
}

static PlaybackReply *answer(ReplayServer *server, const LiveRequest *live)
{
    gboolean websocket = strcmp(live->method, MATCHER_MESSAGE) == 0;
    Match match = matcher_match(server->matcher, live);
    g_autoptr(Difference) difference = match.difference;
    if (match.exchange)
        return serve_recorded(server, &match, websocket);
    if (websocket && g_bytes_get_size(live->body) == 0)
        return NULL; /* the provider did not speak first */
    if (strcmp(live->method, "GET") == 0 || strcmp(live->method, "HEAD") == 0)
        return refuse(404, live, "gatepost replay: the trace has no such request");
    g_autoptr(WireTurn) turn = match.request ? improvise(server, live, match.request) : NULL;
    if (!turn)
        return report_mismatch(server, live, g_steal_pointer(&difference));
    server->summary.improvised += !match.request->warm_up;
    matcher_note_reply(server->matcher, &match, turn);
    return playback_reply_new_generated(200, wire_reply_new(match.request, turn), websocket);
}

static PlaybackReply *answer_message(gpointer data, const HttpRequest *upgrade, GBytes *message)
{
    g_autoptr(cJSON) headers = http_headers_to_json(upgrade->headers);
    return answer(data, &(LiveRequest){MATCHER_MESSAGE, upgrade->target, headers, message});
}

/* An upgrade is refused only if it was in the recording. */
static HttpCall *open_socket(ReplayServer *server, HttpRequest *request, HttpReply *reply,
                             const cJSON *headers)
{
    Match match = matcher_match(
        server->matcher, &(LiveRequest){MATCHER_UPGRADE, request->target, headers, request->body});
    difference_free(match.difference);
    if (match.exchange && match.exchange->status != RECORDING_WEBSOCKET_STATUS)
        return playback_answer(server->loop, reply,
                               playback_reply_new_recorded(match.exchange, FALSE, FALSE));
    g_autoptr(PlaybackReply) recorded =
        match.exchange ? playback_reply_new_recorded(match.exchange, TRUE, FALSE) : NULL;
    g_autoptr(GPtrArray) none = http_headers_new();
    return playback_accept(server->loop, request, reply, recorded ? recorded->headers : none,
                           answer_message, server);
}

static HttpCall *open_exchange(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    ReplayServer *server = (ReplayServer *)backend;
    g_autoptr(cJSON) headers = http_headers_to_json(request->headers);
    if (request->websocket)
        return open_socket(server, request, reply, headers);
    /* A body that cannot be decoded was recorded as it came. */
    g_autoptr(GBytes) body =
        wire_decode(json_text(headers, "content-encoding"), request->body, NULL);
    g_autoptr(GBytes) plain = bedrock_unwrap_request(request->target, body ? body : request->body);
    LiveRequest live = {request->method, request->target, headers, plain};
    return playback_answer(server->loop, reply, answer(server, &live));
}

ReplayServer *replay_server_new(uv_loop_t *loop, const ReplayServerOptions *options, GError **error)
{
    g_autoptr(ReplayServer) server = g_new0(ReplayServer, 1);
    server->backend.open = open_exchange;
    server->loop = loop;
    server->options = *options;
    server->summary.differences = g_ptr_array_new_with_free_func((GDestroyNotify)difference_free);
    server->summary.redacted = g_ptr_array_new_with_free_func(g_free);
    server->matcher = matcher_new(options->recording, options->loose, error);
    return server->matcher ? g_steal_pointer(&server) : NULL;
}

void replay_server_free(ReplayServer *server)
{
    if (!server)
        return;
    matcher_free(server->matcher);
    g_ptr_array_unref(server->summary.differences);
    g_ptr_array_unref(server->summary.redacted);
    g_clear_pointer(&server->summary.unused, g_ptr_array_unref);
    g_free(server);
}

HttpBackend *replay_server_backend(ReplayServer *server)
{
    return &server->backend;
}

const ReplaySummary *replay_server_summary(ReplayServer *server)
{
    g_clear_pointer(&server->summary.unused, g_ptr_array_unref);
    server->summary.unused = matcher_unused(server->matcher);
    return &server->summary;
}

cJSON *replay_summary_to_json(const ReplaySummary *summary)
{
    cJSON *json = cJSON_CreateObject();
    json_set_int(json, "format", 1);
    json_set_int(json, "served", summary->served);
    json_set_int(json, "repeated", summary->repeated);
    json_set_int(json, "improvised", summary->improvised);
    json_set_int(json, "unmatched", summary->unmatched);
    cJSON *differences = cJSON_AddArrayToObject(json, "differences");
    ARRAY_EACH (const Difference, difference, summary->differences)
        cJSON_AddItemToArray(differences, difference_to_json(difference));
    json_set(json, "redacted", redacted_to_json(summary->redacted));
    cJSON *unused = cJSON_AddArrayToObject(json, "unused");
    ARRAY_EACH (const RecordedExchange, exchange, summary->unused) {
        cJSON *entry = json_push_object(unused);
        json_set_int(entry, "exchange", exchange->number);
        json_set_text(entry, "method", exchange->method);
        json_set_text(entry, "path", exchange->path);
        json_set_text(entry, "purpose", exchange->turn ? purpose_names[exchange->purpose] : NULL);
    }
    return json;
}
