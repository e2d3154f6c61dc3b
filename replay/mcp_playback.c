#include "replay/mcp_playback.h"

#include <string.h>

#include "base/array.h"
#include "base/json_equal.h"
#include "wire/jsonrpc.h"
#include "wire/sse.h"

#define PROGRESS_TOKEN "params._meta.progressToken"

struct McpPlayback {
    gboolean live_sessions;
    GQueue open; /* of McpStream */
};

/* One reply. */
typedef struct {
    HttpCall call;
    McpPlayback *playback;
    HttpReply *reply;
    cJSON *recorded; /* the two requests */
    cJSON *live;
    GBytes *body;
    SseReader rest;
    char *failure;     /* how it ends, if it broke off before its answer */
    gboolean standing; /* it lasts until the client leaves */
    cJSON *question;   /* the one whose answer it waits for, or NULL */
} McpStream;

McpPlayback *mcp_playback_new(gboolean live_sessions)
{
    McpPlayback *playback = g_new0(McpPlayback, 1);
    playback->live_sessions = live_sessions;
    return playback;
}

void mcp_playback_free(McpPlayback *playback)
{
    g_free(playback);
}

static void close_stream(HttpCall *call)
{
    McpStream *stream = (McpStream *)call;
    g_queue_remove(&stream->playback->open, stream);
    cJSON_Delete(stream->recorded);
    cJSON_Delete(stream->live);
    cJSON_Delete(stream->question);
    g_bytes_unref(stream->body);
    g_free(stream->failure);
    g_free(stream);
}

/* Where `object` has the recorded request's value under `key`, gives it the live request's. */
static gboolean renumber(const McpStream *stream, cJSON *object, const char *key, const char *path)
{
    const cJSON *old = json_get(stream->recorded, path);
    const cJSON *new = json_get(stream->live, path);
    if (!new || !json_equal(json_member(object, key), old) || json_equal(old, new))
        return FALSE;
    json_set(object, key, json_copy(new));
    return TRUE;
}

/* Sends the recorded `bytes` that hold the JSON `text`, unless its ids have to change. */
static void send_message(McpStream *stream, const char *bytes, size_t len, const GString *text,
                         const char *prefix, const char *suffix)
{
    g_autoptr(cJSON) message = json_parse(text->str, text->len);
    JsonRpcKind kind = jsonrpc_kind(message);
    gboolean changed = kind == JSONRPC_RESPONSE ? renumber(stream, message, "id", "id")
                                                : renumber(stream, json_member(message, "params"),
                                                           "progressToken", PROGRESS_TOKEN);
    g_autofree char *json = changed ? json_print(message) : NULL;
    g_autofree char *piece = changed ? g_strconcat(prefix, json, suffix, NULL) : NULL;
    stream->reply->data(stream->reply, piece ? piece : bytes, piece ? strlen(piece) : len);
    if (kind == JSONRPC_RESPONSE)
        g_clear_pointer(&stream->failure, g_free); /* a client may hang up once it has this */
    if (kind == JSONRPC_REQUEST)
        stream->question = g_steal_pointer(&message);
}

/* Returns the call, or NULL once the exchange is over. */
static HttpCall *play(McpStream *stream)
{
    g_autoptr(GString) data = g_string_new(NULL);
    while (!stream->question) {
        const char *from = stream->rest.at;
        if (!sse_next(&stream->rest, data))
            break;
        send_message(stream, from, stream->rest.at - from, data, "event: message\ndata: ", "\n\n");
    }
    if (stream->question || stream->standing)
        return &stream->call;
    HttpReply *reply = stream->reply;
    g_autofree char *failure = g_steal_pointer(&stream->failure);
    close_stream(&stream->call);
    reply->end(reply, failure);
    return NULL;
}

HttpCall *mcp_playback_answer(McpPlayback *playback, const RecordedExchange *exchange,
                              GBytes *recorded_request, const LiveRequest *live, HttpReply *reply)
{
    g_autoptr(PlaybackReply) head = playback_reply_new_head(exchange);
    for (guint i = head->headers->len; playback->live_sessions && i-- > 0;) {
        if (strcmp(((HttpHeader *)head->headers->pdata[i])->name, "mcp-session-id") == 0)
            g_ptr_array_remove_index(head->headers, i);
    }
    McpStream *stream = g_new(McpStream, 1);
    *stream = (McpStream){
        .call.cancel = close_stream,
        .playback = playback,
        .reply = reply,
        .recorded = json_parse_bytes(recorded_request),
        .live = json_parse_bytes(live->body),
        .body = g_bytes_ref(exchange->response),
        .failure = g_steal_pointer(&head->failure),
    };
    stream->standing = stream->failure && (strcmp(live->method, "GET") == 0 ||
                                           json_is(stream->live, "method", "subscriptions/listen"));
    g_queue_push_tail(&playback->open, stream);
    reply->head(reply, head->status, head->headers);
    gsize len = 0;
    const char *body = g_bytes_get_data(stream->body, &len);
    const char *type = http_headers_get(head->headers, "Content-Type");
    gboolean has_events = type && g_str_has_prefix(type, "text/event-stream");
    stream->rest = sse_reader(len ? body : "", has_events ? len : 0);
    if (len && !has_events) {
        g_autoptr(GString) text = g_string_new_len(body, (gssize)len);
        send_message(stream, body, len, text, "", "");
    }
    return play(stream);
}

HttpCall *mcp_playback_improvise(const LiveRequest *live, HttpReply *reply)
{
    g_autoptr(cJSON) message = json_parse_bytes(live->body);
    if (jsonrpc_kind(message) == JSONRPC_NOTIFICATION)
        return http_reply_whole(reply, 202, NULL, "", 0);
    /* A server need not offer a standing stream, or let a client end its session. */
    if (!json_is(message, "method", "ping"))
        return http_reply_error(reply, 405, "the trace has no such request");
    g_autofree char *id = json_print(json_member(message, "id"));
    g_autofree char *pong = g_strdup_printf("{\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":{}}", id);
    return http_reply_whole(reply, 200, "application/json", pong, strlen(pong));
}

gboolean mcp_playback_note_answer(McpPlayback *playback, const LiveRequest *live)
{
    g_autoptr(cJSON) answer = json_parse_bytes(live->body);
    for (GList *link = playback->open.head; link; link = link->next) {
        McpStream *stream = link->data;
        if (json_equal(json_member(stream->question, "id"), json_member(answer, "id"))) {
            g_clear_pointer(&stream->question, cJSON_Delete);
            play(stream);
            return TRUE;
        }
    }
    return FALSE;
}
