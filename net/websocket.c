/* wslay does the framing; this turns its callbacks into buffers and a queue. */
#include "net/websocket.h"

#include <openssl/rand.h>
#include <openssl/sha.h>
#include <string.h>
#include <wslay/wslay.h>

#include "base/text.h"
#include "net/http.h"

#define MAX_REASON_BYTES 123

typedef struct {
    GBytes *bytes;
    gboolean binary;
} Message;

struct WebSocket {
    wslay_event_context_ptr wslay;
    GString *out;
    const char *input; /* only during websocket_feed */
    size_t input_len;
    GQueue messages;
    char *failure;
    GString *close_frame;      /* the peer's, once it has begun */
    WebSocketClose peer_close; /* its code is 0 until that frame is whole */
    gboolean closed;
};

static ssize_t on_read(wslay_event_context_ptr wslay, uint8_t *into, size_t len, int flags,
                       void *data)
{
    WebSocket *socket = data;
    if (socket->input_len == 0) {
        wslay_event_set_error(wslay, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    len = MIN(len, socket->input_len);
    memcpy(into, socket->input, len);
    socket->input += len;
    socket->input_len -= len;
    return len;
}

static ssize_t on_write(wslay_event_context_ptr wslay, const uint8_t *bytes, size_t len, int flags,
                        void *data)
{
    WebSocket *socket = data;
    g_string_append_len(socket->out, (const char *)bytes, len);
    return len;
}

static int on_mask(wslay_event_context_ptr wslay, uint8_t *into, size_t len, void *data)
{
    return RAND_bytes(into, len) == 1 ? 0 : -1;
}

/* wslay takes the codes that came after RFC 6455, such as 1012, for a breach. So the close frame is
 * read here, and answered before wslay can. */
static void on_frame_start(wslay_event_context_ptr wslay,
                           const struct wslay_event_on_frame_recv_start_arg *frame, void *data)
{
    WebSocket *socket = data;
    if (frame->opcode == WSLAY_CONNECTION_CLOSE && !socket->close_frame)
        socket->close_frame = g_string_new(NULL);
}

static void on_frame_data(wslay_event_context_ptr wslay,
                          const struct wslay_event_on_frame_recv_chunk_arg *chunk, void *data)
{
    WebSocket *socket = data;
    if (socket->close_frame)
        g_string_append_len(socket->close_frame, (const char *)chunk->data, chunk->data_length);
}

static void on_frame_end(wslay_event_context_ptr wslay, void *data)
{
    WebSocket *socket = data;
    const GString *frame = socket->close_frame;
    if (!frame || socket->peer_close.code)
        return;
    int code = frame->len < 2 ? 0 : (guchar)frame->str[0] << 8 | (guchar)frame->str[1];
    socket->peer_close = code ? (WebSocketClose){code, frame->str + 2}
                              : (WebSocketClose){WEBSOCKET_CLOSE_NO_CODE, NULL};
    if (code && code != WEBSOCKET_CLOSE_NORMAL)
        socket->failure =
            g_strdup_printf("closed the WebSocket with code %d: %s", code, frame->str + 2);
    wslay_event_queue_close(wslay, code, NULL, 0);
}

static void on_message(wslay_event_context_ptr wslay,
                       const struct wslay_event_on_msg_recv_arg *frame, void *data)
{
    WebSocket *socket = data;
    if (wslay_is_ctrl_frame(frame->opcode))
        return;
    Message *message = g_new(Message, 1);
    message->bytes =
        frame->msg_length ? g_bytes_new(frame->msg, frame->msg_length) : g_bytes_new_static("", 0);
    message->binary = frame->opcode == WSLAY_BINARY_FRAME;
    g_queue_push_tail(&socket->messages, message);
}

WebSocket *websocket_new(WebSocketRole role, GString *out)
{
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = on_read,
        .send_callback = on_write,
        .genmask_callback = on_mask,
        .on_frame_recv_start_callback = on_frame_start,
        .on_frame_recv_chunk_callback = on_frame_data,
        .on_frame_recv_end_callback = on_frame_end,
        .on_msg_recv_callback = on_message,
    };
    WebSocket *socket = g_new0(WebSocket, 1);
    socket->out = out;
    int failed = role == WEBSOCKET_SERVER
                     ? wslay_event_context_server_init(&socket->wslay, &callbacks, socket)
                     : wslay_event_context_client_init(&socket->wslay, &callbacks, socket);
    if (failed)
        g_error("out of memory");
    wslay_event_config_set_max_recv_msg_length(socket->wslay, HTTP_MAX_BODY_BYTES);
    return socket;
}

static void message_free(gpointer data)
{
    Message *message = data;
    g_bytes_unref(message->bytes);
    g_free(message);
}

void websocket_free(WebSocket *socket)
{
    if (!socket)
        return;
    wslay_event_context_free(socket->wslay);
    g_queue_clear_full(&socket->messages, message_free);
    g_free(socket->failure);
    if (socket->close_frame)
        g_string_free(socket->close_frame, TRUE);
    g_free(socket);
}

static char *describe_protocol_error(const WebSocket *socket)
{
    if (wslay_event_get_status_code_sent(socket->wslay) == WSLAY_CODE_MESSAGE_TOO_BIG)
        return g_strdup_printf("sent a WebSocket message larger than the limit of %d MiB",
                               HTTP_MAX_BODY_BYTES >> 20);
    return g_strdup("broke the WebSocket protocol");
}

gboolean websocket_feed(WebSocket *socket, const char *data, size_t len)
{
    socket->input = data;
    socket->input_len = len;
    gboolean open = wslay_event_recv(socket->wslay) == 0 && wslay_event_want_read(socket->wslay);
    wslay_event_send(socket->wslay);
    if (!open && !socket->peer_close.code && !socket->failure)
        socket->failure = describe_protocol_error(socket);
    return open;
}

GBytes *websocket_next(WebSocket *socket, gboolean *binary)
{
    g_autofree Message *message = g_queue_pop_head(&socket->messages);
    if (!message)
        return NULL;
    *binary = message->binary;
    return message->bytes;
}

const char *websocket_failure(const WebSocket *socket)
{
    return socket->failure;
}

const WebSocketClose *websocket_peer_close(const WebSocket *socket)
{
    return socket->peer_close.code ? &socket->peer_close : NULL;
}

void websocket_send(WebSocket *socket, GBytes *message, gboolean binary)
{
    const struct wslay_event_msg frame = {
        .opcode = binary ? WSLAY_BINARY_FRAME : WSLAY_TEXT_FRAME,
        .msg = g_bytes_get_data(message, NULL),
        .msg_length = g_bytes_get_size(message),
    };
    wslay_event_queue_msg(socket->wslay, &frame);
    wslay_event_send(socket->wslay);
}

void websocket_close(WebSocket *socket, const WebSocketClose *close)
{
    gboolean silent = socket->closed || close->code == WEBSOCKET_CLOSE_DROPPED;
    socket->closed = TRUE;
    if (silent)
        return;
    const char *start = close->reason ? close->reason : "";
    const char *end;
    g_utf8_validate(start, MIN(strlen(start), MAX_REASON_BYTES), &end);
    int code = close->code == WEBSOCKET_CLOSE_NO_CODE ? 0 : close->code;
    wslay_event_queue_close(socket->wslay, code, (const uint8_t *)start, end - start);
    wslay_event_send(socket->wslay);
}

char *websocket_accept_for(const char *key)
{
    g_autofree char *salted = g_strconcat(key, "258EAFA5-E914-47DA-95CA-C5AB0DC85B11", NULL);
    unsigned char digest[SHA_DIGEST_LENGTH];
    SHA1((const unsigned char *)salted, strlen(salted), digest);
    return g_base64_encode(digest, sizeof digest);
}

gboolean websocket_owns_header(const char *name)
{
    static const char *const names[] = {"content-length", "sec-websocket-accept",
                                        "sec-websocket-extensions", NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return text_index(names, lower) >= 0;
}
