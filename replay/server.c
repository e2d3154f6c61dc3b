#include "replay/server.h"

#include <string.h>

#include "base/array.h"
#include "replay/address.h"
#include "replay/mcp_playback.h"
#include "replay/redacted.h"
#include "trace/redact.h"
#include "wire/bedrock.h"
#include "wire/coding.h"

/* Clients retry most other statuses, or fall back to another request. */
#define STATUS_MISMATCH 400
/* Codex, for one, then asks again over HTTP at once. */
#define STATUS_NO_WEBSOCKET 426
#define SIDE_REPLY "Done."

struct ReplayServer {
    HttpBackend backend;
    uv_loop_t *loop;
    ReplayServerOptions options;
    Matcher *matcher;
    McpPlayback *mcp;
    gboolean forked;        /* the point of the fork is passed */
    gboolean has_live_turn; /* one conversation, at least, has passed it */
    GHashTable *answered;   /* of ConversationNode: where a turn was served or went live */
    GHashTable *heard;      /* the recorded origins that a reply was asked of; "" for a base URL */
    gboolean move_reported;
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
static WireTurn *improvise(const Match *match)
{
    if (!match->request || (!match->request->warm_up && !match->side))
        return NULL;
    WireTurn *turn = wire_turn_new();
    g_autofree char *id = g_uuid_string_random();
    turn->id = g_strconcat("gatepost-", id, NULL);
    if (!match->request->warm_up)
        turn->text = g_strdup(match->side->reply ? match->side->reply : SIDE_REPLY);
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

static const char *origin_of(const RecordedExchange *exchange)
{
    return exchange->event->http.origin ? exchange->event->http.origin : "";
}

static void count_served(ReplayServer *server, const Match *match)
{
    if (match->difference) {
        g_autofree char *description = difference_describe(match->difference);
        server->options.warn(
            "the system prompt is not the recorded one, which does not stop the replay: %s",
            description);
    }
    if (!match->repeated)
        report_redacted(server, match->exchange);
    if (!exchange_kind_is_optional(match->kind))
        g_hash_table_add(server->heard, (char *)origin_of(match->exchange));
    server->summary.served++;
    server->summary.repeated += match->repeated;
}

static PlaybackReply *report_flaw(ReplayServer *server, const LiveRequest *live, const Match *match)
{
    g_autofree char *message =
        g_strdup_printf("the reply of exchange %" G_GINT64_FORMAT " cannot be served: %s",
                        match->exchange->number, match->exchange->flaw);
    server->summary.unservable++;
    if (!match->repeated)
        server->options.warn("%s", message);
    g_autofree char *signed_message = g_strconcat("gatepost replay: ", message, NULL);
    return refuse(STATUS_MISMATCH, live, signed_message);
}

static PlaybackReply *report_loss(ReplayServer *server, const LiveRequest *live)
{
    const char *message = "the trace is not whole, and holds no reply to a request";
    if (server->summary.unservable++ == 0)
        server->options.warn("%s", message);
    g_autofree char *signed_message = g_strconcat("gatepost replay: ", message, NULL);
    return refuse(STATUS_MISMATCH, live, signed_message);
}

static void report_move(ReplayServer *server)
{
    if (!server->move_reported)
        server->options.warn("paths in the replies were changed %s",
                             folder_move_describe(server->options.rules.move));
    server->move_reported = TRUE;
}

/* The exchange's reply, with the paths of this run. */
static GBytes *move_reply(ReplayServer *server, const RecordedExchange *exchange)
{
    const FolderMove *move = server->options.rules.move;
    if (!move)
        return g_bytes_ref(exchange->response);
    GBytes *body = folder_move_body(move, exchange->response);
    if (!g_bytes_equal(body, exchange->response))
        report_move(server);
    return body;
}

static gboolean say_the_same(const WireTurn *left, const WireTurn *right)
{
    gboolean same =
        g_strcmp0(left->text, right->text) == 0 && left->calls->len == right->calls->len;
    for (guint i = 0; same && i < left->calls->len; i++) {
        const WireCall *first = left->calls->pdata[i];
        const WireCall *second = right->calls->pdata[i];
        same = g_strcmp0(first->arguments, second->arguments) == 0;
    }
    return same;
}

/* Where a stream splits a path that has moved, the turn is written anew. */
static PlaybackReply *reply_from_trace(ReplayServer *server, const Match *match, gboolean websocket)
{
    const FolderMove *move = server->options.rules.move;
    RecordedExchange exchange = *match->exchange;
    if (!move || !exchange.turn)
        return playback_reply_new_recorded(&exchange, websocket, server->options.paced);
    g_autoptr(WireTurn) wanted = wire_turn_parse(exchange.api, exchange.response);
    folder_move_turn(move, wanted);
    g_autoptr(GBytes) body = move_reply(server, &exchange);
    g_autoptr(WireTurn) found = wire_turn_parse(exchange.api, body);
    if (match->request && wanted->complete && !say_the_same(found, wanted)) {
        report_move(server);
        return playback_reply_new_generated(200, wire_reply_new(match->request, wanted), websocket);
    }
    exchange.response = body;
    return playback_reply_new_recorded(&exchange, websocket, server->options.paced);
}

/* May take the match's difference. */
static PlaybackReply *answer(ReplayServer *server, const LiveRequest *live, Match *match)
{
    gboolean websocket = strcmp(live->method, MATCHER_MESSAGE) == 0;
    if (match->exchange && match->exchange->flaw)
        return report_flaw(server, live, match);
    if (match->exchange) {
        count_served(server, match);
        return reply_from_trace(server, match, websocket);
    }
    if (websocket && g_bytes_get_size(live->body) == 0)
        return NULL; /* the provider did not speak first */
    /* A harness probes as it has the time. Any other program wants what it fetches. */
    gboolean wanted = server->options.rules.strict && !server->options.recording->profile &&
                      strcmp(live->method, "GET") == 0;
    if (match->kind == EXCHANGE_INCIDENTAL && !wanted)
        return refuse(404, live, "gatepost replay: the trace has no such request");
    g_autoptr(WireTurn) turn = improvise(match);
    if (!turn && server->options.recording->warning && !match->contradicts)
        return report_loss(server, live);
    if (!turn)
        return report_mismatch(server, live, g_steal_pointer(&match->difference));
    server->summary.improvised += !match->request->warm_up;
    matcher_note_reply(server->matcher, match, turn);
    return playback_reply_new_generated(200, wire_reply_new(match->request, turn), websocket);
}

static PlaybackReply *answer_message(gpointer data, const HttpRequest *upgrade, GBytes *message)
{
    ReplayServer *server = data;
    g_autoptr(cJSON) headers = http_headers_to_json(upgrade->headers);
    const LiveRequest live = {MATCHER_MESSAGE, upgrade->origin, upgrade->target, headers, message};
    g_auto(Match) match = matcher_match(server->matcher, &live);
    return answer(server, &live, &match);
}

static HttpCall *answer_mcp(ReplayServer *server, const LiveRequest *live, Match *match,
                            HttpReply *reply)
{
    const RecordedExchange *exchange = match->exchange;
    if (!exchange && match->kind == EXCHANGE_MCP_UPKEEP)
        return mcp_playback_improvise(live, reply);
    gboolean unanswered = exchange && (!exchange->status ||
                                       (exchange->abandoned && match->kind != EXCHANGE_MCP_UPKEEP &&
                                        !g_bytes_get_size(exchange->response)));
    if (!exchange || exchange->flaw || unanswered)
        return playback_answer(server->loop, reply, answer(server, live, match));
    count_served(server, match);
    g_autoptr(GBytes) request = recording_request(server->options.recording, exchange, NULL);
    g_autoptr(GBytes) body = move_reply(server, exchange);
    RecordedExchange moved = *exchange;
    moved.response = body;
    return mcp_playback_answer(server->mcp, &moved, request ? request : live->body, live, reply);
}

/* Whether the replay is wrong if nothing asks for the reply. A harness makes its side calls only
 * when it has the time. */
static gboolean must_be_served(const ReplayServer *server, const UnusedReply *reply)
{
    const ReplayServerOptions *options = &server->options;
    const RecordedExchange *exchange = reply->exchange;
    if (exchange_kind_is_optional(reply->kind) ||
        (options->fork && exchange->number > options->fork))
        return FALSE;
    return !reply->side && (options->rules.strict || (options->fork && exchange->turn));
}

/* Whether every turn up to the fork was served, of those that go on from `node`; for NULL, of all.
 */
static gboolean has_reached_fork(const ReplayServer *server, const ConversationNode *node)
{
    g_autoptr(GPtrArray) unused = matcher_unused(server->matcher);
    ARRAY_EACH (const UnusedReply, reply, unused) {
        if (reply->exchange->turn && must_be_served(server, reply) &&
            (!node || request_tree_ancestor(reply->node, node->depth) == node))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_recorded_turn(const Recording *recording, const char *id)
{
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        if (exchange->turn && g_strcmp0(exchange->turn->id, id) == 0)
            return TRUE;
    }
    return FALSE;
}

/* Conversations may run in any order, so one may pass the fork while another has yet to reach it.
 * Nothing shows which of them a request belongs to that asks for no turn. */
static gboolean is_past_own_fork(const ReplayServer *server, const Match *match)
{
    const WireRequest *request = match->request;
    if (!request || (request->previous_id &&
                     !is_recorded_turn(server->options.recording, request->previous_id)))
        return server->has_live_turn;
    const ConversationNode *last = match->key.node->parent;
    while (last && !g_hash_table_contains(server->answered, last))
        last = last->parent;
    return last && has_reached_fork(server, last);
}

/* Before the point of a fork, a request that the trace lacks is a mismatch. An MCP session is the
 * real server's from the start, since the calls after the fork need it. */
static gboolean goes_live(ReplayServer *server, const Match *match)
{
    if (match->kind == EXCHANGE_MCP_HANDSHAKE || match->kind == EXCHANGE_MCP_UPKEEP ||
        match->kind == EXCHANGE_MCP_ANSWER)
        return TRUE;
    if (match->exchange && !match->repeated)
        return match->exchange->number > server->options.fork;
    server->forked = server->forked || has_reached_fork(server, NULL);
    if (server->forked || match->exchange)
        return server->forked || match->exchange->number > server->options.fork;
    return match->side || match->kind == EXCHANGE_INCIDENTAL || is_past_own_fork(server, match);
}

/* An upgrade is refused only if it was in the recording. */
static HttpCall *open_socket(ReplayServer *server, HttpRequest *request, HttpReply *reply,
                             const cJSON *headers)
{
    /* A provider knows the earlier turns of a WebSocket only if it has answered them itself. */
    if (server->options.fork)
        return http_reply_error(reply, STATUS_NO_WEBSOCKET, "a fork is served over HTTP alone");
    const LiveRequest live = {MATCHER_UPGRADE, request->origin, request->target, headers,
                              request->body};
    g_auto(Match) match = matcher_match(server->matcher, &live);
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
    const char *target =
        address_target_at_proxy(server->options.recording, request->origin, request->target);
    const LiveRequest live = {request->method, request->origin, target, headers, plain};
    g_auto(Match) match = matcher_match(server->matcher, &live);
    /* An answer goes to whoever asked the question. */
    gboolean awaited =
        match.kind == EXCHANGE_MCP_ANSWER && mcp_playback_note_answer(server->mcp, &live);
    gboolean is_live = server->options.fork && !awaited && goes_live(server, &match);
    if (match.request && (is_live || match.exchange))
        g_hash_table_add(server->answered, (ConversationNode *)match.key.node);
    if (is_live) {
        server->has_live_turn |= match.request && !match.side;
        server->summary.live++;
        return server->options.live->open(server->options.live, request, reply);
    }
    if (exchange_kind_is_mcp(match.kind))
        return answer_mcp(server, &live, &match, reply);
    return playback_answer(server->loop, reply, answer(server, &live, &match));
}

ReplayServer *replay_server_new(uv_loop_t *loop, const ReplayServerOptions *options, GError **error)
{
    g_autoptr(ReplayServer) server = g_new0(ReplayServer, 1);
    server->backend.open = open_exchange;
    server->loop = loop;
    server->options = *options;
    server->summary.differences = g_ptr_array_new_with_free_func((GDestroyNotify)difference_free);
    server->summary.redacted = g_ptr_array_new_with_free_func(g_free);
    server->summary.missed_by = options->rules.strict ? "--strict" : "--fork";
    server->summary.in_part =
        options->rules.strict && !options->fork && options->recording->warning;
    server->answered = g_hash_table_new(NULL, NULL);
    server->heard = g_hash_table_new(g_str_hash, g_str_equal);
    server->mcp = mcp_playback_new(options->fork != 0);
    server->matcher = matcher_new(options->recording, &options->rules, error);
    return server->matcher ? g_steal_pointer(&server) : NULL;
}

void replay_server_free(ReplayServer *server)
{
    if (!server)
        return;
    matcher_free(server->matcher);
    mcp_playback_free(server->mcp);
    g_hash_table_unref(server->answered);
    g_hash_table_unref(server->heard);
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
    GPtrArray *unused = server->summary.unused = matcher_unused(server->matcher);
    server->summary.missed = 0;
    server->summary.unheard = NULL;
    for (guint i = unused->len; i-- > 0;) {
        const UnusedReply *reply = unused->pdata[i];
        /* A client that was denied a reply cannot be blamed for what it left undone. */
        server->summary.missed += !server->summary.unservable && must_be_served(server, reply);
        if (!server->options.fork && !reply->side && !exchange_kind_is_optional(reply->kind) &&
            !g_hash_table_contains(server->heard, origin_of(reply->exchange)))
            server->summary.unheard = reply->exchange;
        if (server->options.fork && reply->exchange->number > server->options.fork)
            g_ptr_array_remove_index(unused, i);
    }
    return &server->summary;
}
