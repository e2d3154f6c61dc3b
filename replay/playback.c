#include "replay/playback.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "trace/redact.h"
#include "wire/bedrock.h"
#include "wire/sse.h"

#define MAX_WAIT_MS (60.0 * 60 * 1000)
/* A client has twice as long to give up as it took in the recording, and this much more. */
#define GRACE_MS 2000

typedef struct {
    HttpCall call;
    HttpReply *reply;
    uv_timer_t timer;
    GQueue queue; /* of PlaybackReply */
    guint sent;   /* pieces of the first in the queue */
    guint64 began_ms;
    HttpRequest *upgrade; /* NULL over HTTP */
    PlaybackResponder *respond;
    gpointer data;
} Playback;

static PlaybackReply *reply_new(int status)
{
    PlaybackReply *answer = g_new0(PlaybackReply, 1);
    answer->status = status;
    answer->headers = http_headers_new();
    answer->pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return answer;
}

void playback_reply_free(PlaybackReply *answer)
{
    if (!answer)
        return;
    g_ptr_array_unref(answer->headers);
    g_ptr_array_unref(answer->pieces);
    g_free(answer->failure);
    g_free(answer);
}

/* The body is stored decoded, and a header from a trace may try to be two. */
static gboolean can_send_header(const char *name, const char *value)
{
    static const char *const stale[] = {"content-encoding", "content-length",
                                        "sec-websocket-accept", "sec-websocket-extensions", NULL};
    return value && text_index(stale, name) < 0 && !strstr(value, REDACTED) &&
           !strpbrk(value, "\r\n") && *name &&
           !name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "-_.")];
}

static void add_bytes(PlaybackReply *answer, GBytes *body, const char *from, const char *to)
{
    const char *start = g_bytes_get_data(body, NULL);
    if (to > from)
        g_ptr_array_add(answer->pieces, g_bytes_new_from_bytes(body, from - start, to - from));
}

/* The same bytes, cut after each event. */
static void add_events(PlaybackReply *answer, GBytes *body)
{
    gsize len = 0;
    const char *from = g_bytes_get_data(body, &len);
    SseReader reader = sse_reader(from, len);
    g_autoptr(GString) data = g_string_new(NULL);
    for (; sse_next(&reader, data); from = reader.at)
        add_bytes(answer, body, from, reader.at);
    add_bytes(answer, body, from, reader.end);
}

static void add_lines(PlaybackReply *answer, GBytes *body)
{
    gsize len = 0;
    const char *at = g_bytes_get_data(body, &len);
    for (const char *end = at + len, *newline; (newline = memchr(at, '\n', end - at));
         at = newline + 1)
        add_bytes(answer, body, at, newline);
}

static void add_messages(PlaybackReply *answer, GBytes *body)
{
    if (answer->status < 400) {
        GPtrArray *events = wire_events(body);
        if (events->len == 0)
            add_lines(answer, body);
        g_ptr_array_extend_and_steal(answer->pieces, events);
        return;
    }
    /* On a WebSocket an error is an event, which carries the status. */
    g_autoptr(cJSON) parsed = json_parse_bytes(body);
    g_autoptr(cJSON) event = cJSON_CreateObject();
    json_set_text(event, "type", "error");
    json_set_int(event, "status", answer->status);
    json_set(event, "error", json_copy(json_get(parsed, "error")));
    char *text = json_print(event);
    g_ptr_array_add(answer->pieces, g_bytes_new_take(text, strlen(text)));
}

static void add_messages_as_events(PlaybackReply *answer, GBytes *body)
{
    answer->status = 200;
    http_headers_add(answer->headers, "Content-Type", "text/event-stream");
    g_autoptr(GPtrArray) messages = wire_events(body);
    ARRAY_EACH (GBytes, message, messages) {
        g_autoptr(cJSON) event = json_parse_bytes(message);
        g_autofree char *type =
            text_line(json_text(event, "type") ? json_text(event, "type") : "", 100);
        GString *piece = g_string_new(NULL);
        g_string_printf(piece, "event: %s\ndata: ", type);
        json_append(piece, event);
        g_ptr_array_add(answer->pieces, g_string_free_to_bytes(g_string_append(piece, "\n\n")));
    }
}

static void add_body(PlaybackReply *answer, const RecordedExchange *exchange, gboolean paced)
{
    GPtrArray *messages = bedrock_rewrap_stream(exchange->response);
    if (messages) {
        g_ptr_array_extend_and_steal(answer->pieces, messages);
        return;
    }
    gsize len = g_bytes_get_size(exchange->response);
    if (len && paced)
        add_events(answer, exchange->response);
    else if (len)
        g_ptr_array_add(answer->pieces, g_bytes_ref(exchange->response));
    if (answer->failure || exchange->status < 200)
        return;
    g_autofree char *length = g_strdup_printf("%zu", len);
    http_headers_add(answer->headers, "Content-Length", length);
}

PlaybackReply *playback_reply_new_head(const RecordedExchange *exchange)
{
    PlaybackReply *answer = reply_new(exchange->status);
    answer->failure = g_strdup(exchange->event->http.error);
    JSON_EACH (header, exchange->event->http.response_headers) {
        if (header->string && can_send_header(header->string, cJSON_GetStringValue(header)))
            http_headers_add(answer->headers, header->string, header->valuestring);
    }
    return answer;
}

PlaybackReply *playback_reply_new_recorded(const RecordedExchange *exchange, gboolean websocket,
                                           gboolean paced)
{
    PlaybackReply *answer = playback_reply_new_head(exchange);
    gboolean has_body = g_bytes_get_size(exchange->response) > 0;
    if (websocket && has_body)
        add_messages(answer, exchange->response);
    else if (exchange->status == RECORDING_WEBSOCKET_STATUS && !websocket)
        add_messages_as_events(answer, exchange->response);
    else if (exchange->status)
        add_body(answer, exchange, paced);
    const EventTiming *timing = &exchange->event->http.timing;
    if (exchange->abandoned && !websocket)
        answer->end_ms = (guint64)CLAMP(2 * timing->total_ms.value, 0, MAX_WAIT_MS) + GRACE_MS;
    if (paced) {
        answer->first_ms = (guint64)CLAMP(timing->first_byte_ms.value, 0, MAX_WAIT_MS);
        answer->last_ms =
            (guint64)CLAMP(timing->total_ms.value, (double)answer->first_ms, MAX_WAIT_MS);
    }
    return answer;
}

PlaybackReply *playback_reply_new_generated(int status, WireReply *reply, gboolean websocket)
{
    PlaybackReply *answer = reply_new(status);
    http_headers_add(answer->headers, "Content-Type", reply->content_type);
    ARRAY_EACH (GBytes, piece, reply->pieces) {
        if (websocket)
            add_messages(answer, piece);
        else
            g_ptr_array_add(answer->pieces, g_bytes_ref(piece));
    }
    wire_reply_free(reply);
    return answer;
}

static void on_closed(uv_handle_t *timer)
{
    Playback *playback = timer->data;
    g_queue_clear_full(&playback->queue, (GDestroyNotify)playback_reply_free);
    g_clear_pointer(&playback->upgrade, http_request_unref);
    g_free(playback);
}

static void close_playback(HttpCall *call)
{
    uv_close((uv_handle_t *)&((Playback *)call)->timer, on_closed);
}

/* A trace has the times of a reply's first and last bytes; the pieces between are spaced evenly. */
static guint64 due_ms(const PlaybackReply *answer, guint piece)
{
    if (answer->pieces->len <= 1)
        return answer->last_ms;
    guint last = answer->pieces->len - 1;
    return answer->first_ms + (answer->last_ms - answer->first_ms) * piece / last;
}

static void on_due(uv_timer_t *timer);

/* If it is not, the timer is set for then. */
static gboolean is_due(Playback *playback, guint64 at_ms)
{
    guint64 elapsed_ms = uv_now(playback->timer.loop) - playback->began_ms;
    if (at_ms > elapsed_ms)
        uv_timer_start(&playback->timer, on_due, at_ms - elapsed_ms, 0);
    return at_ms <= elapsed_ms;
}

/* Returns FALSE if the rest is not due yet. */
static gboolean send_due(Playback *playback, const PlaybackReply *answer)
{
    HttpReply *reply = playback->reply;
    for (; playback->sent < MAX(answer->pieces->len, 1); playback->sent++) {
        if (!is_due(playback, due_ms(answer, playback->sent)))
            return FALSE;
        if (playback->sent == 0 && !playback->upgrade && answer->status)
            reply->head(reply, answer->status, answer->headers);
        GBytes *piece = answer->pieces->len ? answer->pieces->pdata[playback->sent] : NULL;
        gsize len = 0;
        const char *data = piece ? g_bytes_get_data(piece, &len) : NULL;
        if (piece && playback->upgrade)
            reply->message(reply, piece, !g_utf8_validate_len(data, len, NULL));
        else if (piece)
            reply->data(reply, data, len);
    }
    return is_due(playback, answer->end_ms);
}

/* Returns the call, or NULL once the exchange is over. */
static HttpCall *play(Playback *playback)
{
    while (playback->queue.length && send_due(playback, g_queue_peek_head(&playback->queue))) {
        g_autoptr(PlaybackReply) answer = g_queue_pop_head(&playback->queue);
        playback->sent = 0;
        playback->began_ms = uv_now(playback->timer.loop);
        if (!playback->upgrade || answer->failure) {
            playback->reply->end(playback->reply, answer->failure);
            close_playback(&playback->call);
            return NULL;
        }
    }
    return &playback->call;
}

static void on_due(uv_timer_t *timer)
{
    play(timer->data);
}

static HttpCall *enqueue(Playback *playback, PlaybackReply *answer)
{
    uv_update_time(playback->timer.loop);
    if (playback->queue.length == 0)
        playback->began_ms = uv_now(playback->timer.loop);
    if (answer)
        g_queue_push_tail(&playback->queue, answer);
    return play(playback);
}

static Playback *playback_new(uv_loop_t *loop, HttpReply *reply)
{
    Playback *playback = g_new0(Playback, 1);
    playback->call.cancel = close_playback;
    playback->reply = reply;
    uv_timer_init(loop, &playback->timer);
    playback->timer.data = playback;
    return playback;
}

HttpCall *playback_answer(uv_loop_t *loop, HttpReply *reply, PlaybackReply *answer)
{
    return enqueue(playback_new(loop, reply), answer);
}

static void on_message(HttpCall *call, GBytes *message, gboolean binary)
{
    Playback *playback = (Playback *)call;
    enqueue(playback, playback->respond(playback->data, playback->upgrade, message));
}

HttpCall *playback_accept(uv_loop_t *loop, HttpRequest *upgrade, HttpReply *reply,
                          const GPtrArray *headers, PlaybackResponder *respond, gpointer data)
{
    Playback *playback = playback_new(loop, reply);
    playback->call.message = on_message;
    playback->upgrade = http_request_ref(upgrade);
    playback->respond = respond;
    playback->data = data;
    reply->head(reply, RECORDING_WEBSOCKET_STATUS, headers);
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    return enqueue(playback, respond(data, upgrade, nothing));
}
