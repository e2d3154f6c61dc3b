/* A connection is the HttpReply of its current exchange. A request becomes a response, a WebSocket,
 * a tunnel, or (for a host that the forward proxy opens) more requests inside, with TLS or without.
 */
#include "net/connection.h"

#include <string.h>

#include "net/browser.h"
#include "net/peer.h"
#include "net/request_parser.h"
#include "net/response.h"
#include "net/stream.h"
#include "net/websocket.h"

#define CONNECT_ACCEPTED "HTTP/1.1 200 Connection established\r\n\r\n"
/* The first byte that a TLS client sends (RFC 8446, 5.1). */
#define TLS_HANDSHAKE 22

typedef enum {
    PHASE_READING,
    PHASE_OPENED,  /* until the first byte shows whether TLS follows */
    PHASE_WAITING, /* for the backend's head */
    PHASE_RESPONDING,
    PHASE_WEBSOCKET,
    PHASE_TUNNEL,
    PHASE_OVER,
} Phase;

struct Connection {
    HttpReply reply;
    ServerState *shared;
    GList link;
    Stream *stream;
    GString *out; /* the stream's */
    RequestParser *parser;
    char *target; /* of an opened CONNECT */
    char *origin; /* of the requests inside it */
    Phase phase;
    /* The current exchange. */
    size_t body_room;
    HttpCall *call;
    Response response;
    gboolean connect;
    gboolean passing; /* a plain request for a host that is not opened */
    char *websocket_key;
    WebSocket *websocket;
    gboolean held;
};

/* Returns whether the server is within its limit. */
static gboolean set_body_room(Connection *connection, size_t room)
{
    connection->shared->body_room += room - connection->body_room;
    connection->body_room = room;
    return connection->shared->body_room <= (size_t)HTTP_MAX_OPEN_BODIES_MIB << 20;
}

static void finish(Connection *connection)
{
    connection->phase = PHASE_OVER;
    g_clear_pointer(&connection->parser, request_parser_free);
    stream_finish(connection->stream);
}

static void cancel(Connection *connection)
{
    connection->phase = PHASE_OVER;
    set_body_room(connection, 0);
    HttpCall *call = g_steal_pointer(&connection->call);
    if (call)
        call->cancel(call);
}

/* From the backend to the client */

static void reply_head(HttpReply *reply, int status, const GPtrArray *headers)
{
    Connection *connection = (Connection *)reply;
    if (status == 101 && connection->websocket_key) {
        response_upgrade(connection->websocket_key, headers, connection->out);
        connection->websocket = websocket_new(WEBSOCKET_SERVER, connection->out);
        connection->phase = PHASE_WEBSOCKET;
        stream_offer_again(connection->stream);
    } else if (status == 200 && connection->connect) {
        g_string_append(connection->out, CONNECT_ACCEPTED);
        connection->phase = PHASE_TUNNEL;
        stream_offer_again(connection->stream);
    } else {
        response_head(&connection->response, status, headers, connection->out);
        connection->phase = PHASE_RESPONDING;
    }
    stream_send(connection->stream);
}

static gboolean reply_data(HttpReply *reply, const char *data, size_t len)
{
    Connection *connection = (Connection *)reply;
    if (connection->phase == PHASE_TUNNEL)
        g_string_append_len(connection->out, data, len);
    else
        response_data(&connection->response, data, len, connection->out);
    return stream_send(connection->stream);
}

static gboolean reply_message(HttpReply *reply, GBytes *message, gboolean binary)
{
    Connection *connection = (Connection *)reply;
    websocket_send(connection->websocket, message, binary);
    return stream_send(connection->stream);
}

static void reply_closed(HttpReply *reply, const WebSocketClose *close)
{
    websocket_close(((Connection *)reply)->websocket, close);
}

static void reply_end(HttpReply *reply, const char *failure)
{
    Connection *connection = (Connection *)reply;
    connection->call = NULL;
    set_body_room(connection, 0);
    /* Any program may have inherited the proxy, and one that waits for a server to come up would
     * take a 502 for that server's answer. */
    if (connection->phase == PHASE_WAITING && !connection->passing &&
        g_strcmp0(failure, HTTP_CLIENT_LEFT) != 0) {
        http_reply_error(reply, 502, failure ? failure : "there was no response");
        return;
    }
    if (connection->phase == PHASE_WEBSOCKET)
        websocket_close(
            connection->websocket,
            &(WebSocketClose){failure ? WEBSOCKET_CLOSE_FAILED : WEBSOCKET_CLOSE_NORMAL, failure});
    if (connection->phase != PHASE_RESPONDING || failure ||
        !response_end(&connection->response, connection->out)) {
        finish(connection);
        return;
    }
    connection->phase = PHASE_READING;
    stream_flush(connection->stream);
    stream_offer_again(connection->stream);
}

static void reply_hold(HttpReply *reply, gboolean held)
{
    Connection *connection = (Connection *)reply;
    connection->held = held;
    if (!held)
        stream_offer_again(connection->stream);
}

static void refuse(Connection *connection, int status, const char *reason)
{
    connection->response = (Response){.keep_alive = FALSE};
    http_reply_error(&connection->reply, status, reason);
}

/* From the client to the backend */

static void open_exchange(Connection *connection, HttpBackend *backend, HttpRequest *request)
{
    connection->phase = PHASE_WAITING;
    g_free(connection->websocket_key);
    connection->websocket_key =
        request->websocket ? g_strdup(http_headers_get(request->headers, "Sec-WebSocket-Key"))
                           : NULL;
    connection->call = backend->open(backend, request, &connection->reply);
}

static void route_connect(Connection *connection, HttpRequest *request)
{
    const HttpForward *forward = connection->shared->forward;
    if (connection->shared->backend->takes_any_host) {
        open_exchange(connection, connection->shared->backend, request);
        return;
    }
    if (!forward || connection->origin || stream_has_tls(connection->stream)) {
        refuse(connection, 400, HTTP_NOT_A_FORWARD_PROXY);
        return;
    }
    g_autofree char *url = g_strconcat("http://", request->target, NULL);
    if (strcmp(url, forward->own_url) != 0 && !http_forward_opens(forward->hosts, url) &&
        !(forward->others_read && forward->others_read(forward->others, url))) {
        open_exchange(connection, forward->others, request);
        return;
    }
    g_string_append(connection->out, CONNECT_ACCEPTED);
    stream_flush(connection->stream);
    connection->target = g_strdup(request->target);
    connection->phase = PHASE_OPENED;
}

static void route(Connection *connection, HttpRequest *request)
{
    const HttpForward *forward = connection->shared->forward;
    connection->passing = FALSE;
    connection->connect = strcmp(request->method, "CONNECT") == 0;
    if (connection->connect) {
        route_connect(connection, request);
        return;
    }
    if (connection->origin) {
        g_free(request->origin);
        request->origin = g_strdup(connection->origin);
        request->tunnelled = TRUE;
    }
    if (forward && request->origin &&
        strcmp(strchr(request->origin, ':'), strchr(forward->own_url, ':')) == 0) {
        g_clear_pointer(&request->origin, g_free);
        request->tunnelled = FALSE;
    }
    connection->passing =
        forward && request->origin && !http_forward_opens(forward->hosts, request->origin);
    open_exchange(connection, connection->passing ? forward->others : connection->shared->backend,
                  request);
}

static gboolean find_room(Connection *connection, const RequestStep *step)
{
    if (set_body_room(connection, step->body_room))
        return TRUE;
    refuse(connection, 503,
           "the open requests together are larger than the limit of " G_STRINGIFY(
               HTTP_MAX_OPEN_BODIES_MIB) " MiB");
    return FALSE;
}

static void admit(Connection *connection, const RequestStep *step)
{
    const HttpRequest *request = step->request;
    /* A page cannot make a browser speak to a port as to a proxy. */
    gboolean proxied = connection->origin || request->origin || *request->target != '/';
    const char *refusal = proxied && connection->shared->forward
                              ? NULL
                              : browser_refusal(request, connection->shared->loopback && !proxied);
    if (refusal) {
        refuse(connection, 403, refusal);
        return;
    }
    if (!find_room(connection, step))
        return;
    connection->response = (Response){
        .head_only = strcmp(request->method, "HEAD") == 0,
        .http_1_0 = step->http_1_0,
        .keep_alive = step->keep_alive,
    };
    if (!step->http_1_0 && http_headers_list(request->headers, "Expect", "100-continue")) {
        g_string_append(connection->out, "HTTP/1.1 100 Continue\r\n\r\n");
        stream_flush(connection->stream);
    }
}

static size_t read_request(Connection *connection, const char *data, size_t len)
{
    RequestStep step = request_parser_feed(connection->parser, data, len);
    size_t used = step.used;
    if (step.progress == REQUEST_HEAD) {
        admit(connection, &step);
        if (connection->phase == PHASE_OVER)
            return len;
        step = request_parser_feed(connection->parser, data + used, len - used);
        used += step.used;
    }
    if (step.progress == REQUEST_REFUSED) {
        refuse(connection, step.status, step.reason);
    } else if (find_room(connection, &step) && step.progress == REQUEST_WHOLE) {
        g_autoptr(HttpRequest) request = request_parser_take(connection->parser);
        route(connection, request);
    }
    return used;
}

/* Of a forward proxy's connection, or of a CONNECT that it has opened. */
static size_t read_first_bytes(Connection *connection, const char *data, size_t len)
{
    gboolean plain = *data != TLS_HANDSHAKE;
    const char *target = connection->target;
    if (target)
        connection->origin = g_strconcat(plain ? "http://" : "https://", target, NULL);
    connection->phase = PHASE_READING;
    if (plain)
        return read_request(connection, data, len);
    g_autofree char *host = http_host_of(target ? target : "127.0.0.1");
    Authority *authority = connection->shared->forward->authority;
    SSL *tls = authority ? authority_impersonate(authority, host) : NULL;
    if (tls)
        stream_start_tls(connection->stream, tls);
    else
        finish(connection);
    return 0;
}

static void read_frames(Connection *connection, const char *data, size_t len)
{
    gboolean open = websocket_feed(connection->websocket, data, len);
    stream_send(connection->stream);
    while (connection->call) {
        gboolean binary;
        g_autoptr(GBytes) message = websocket_next(connection->websocket, &binary);
        if (!message)
            break;
        connection->call->message(connection->call, message, binary);
    }
    if (open)
        return;
    const WebSocketClose *close = websocket_peer_close(connection->websocket);
    if (close && connection->call && connection->call->closed)
        connection->call->closed(connection->call, close);
    cancel(connection);
    finish(connection);
}

static size_t on_data(void *owner, const char *data, size_t len)
{
    Connection *connection = owner;
    /* A client that does not read its responses gets no more of them until it does. */
    if (connection->phase == PHASE_READING)
        return stream_send(connection->stream) ? read_request(connection, data, len) : 0;
    if (connection->phase == PHASE_OPENED)
        return read_first_bytes(connection, data, len);
    if (connection->held)
        return 0;
    if (connection->phase == PHASE_WEBSOCKET) {
        read_frames(connection, data, len);
        return len;
    }
    if (connection->phase == PHASE_TUNNEL) {
        g_autoptr(GBytes) bytes = g_bytes_new(data, len);
        connection->call->message(connection->call, bytes, TRUE);
        return len;
    }
    return 0;
}

static void on_drained(void *owner)
{
    Connection *connection = owner;
    stream_offer_again(connection->stream);
    if (connection->call && connection->call->resume)
        connection->call->resume(connection->call);
}

static void on_left(void *owner)
{
    cancel(owner);
}

static void on_freed(void *owner)
{
    Connection *connection = owner;
    g_queue_unlink(&connection->shared->connections, &connection->link);
    g_rc_box_release(connection->shared);
    request_parser_free(connection->parser);
    websocket_free(connection->websocket);
    g_free(connection->websocket_key);
    g_free(connection->target);
    g_free(connection->origin);
    g_free(connection);
}

void connection_accept(uv_stream_t *listener, ServerState *shared)
{
    static const StreamEvents events = {
        .data = on_data, .drained = on_drained, .left = on_left, .freed = on_freed};
    Connection *connection = g_new0(Connection, 1);
    connection->reply = (HttpReply){
        .head = reply_head,
        .data = reply_data,
        .message = reply_message,
        .end = reply_end,
        .hold = reply_hold,
        .closed = reply_closed,
    };
    connection->shared = g_rc_box_acquire(shared);
    connection->link.data = connection;
    g_queue_push_tail_link(&shared->connections, &connection->link);
    connection->parser = request_parser_new();
    connection->stream = stream_accept(listener, &events, connection);
    connection->out = stream_output(connection->stream);
    if (shared->authority)
        stream_start_tls(connection->stream, authority_impersonate(shared->authority, "127.0.0.1"));
    else if (shared->forward)
        connection->phase = PHASE_OPENED;

    if (shared->connections.length > HTTP_MAX_CONNECTIONS)
        refuse(connection, 503,
               "the limit of " G_STRINGIFY(HTTP_MAX_CONNECTIONS) " connections is reached");
    else if (shared->one_user && !peer_is_same_user(stream_socket(connection->stream)))
        refuse(connection, 403,
               "this recorder holds a login, and serves only the user who started it");
}

void connection_close(Connection *connection)
{
    cancel(connection);
    stream_close(connection->stream);
}
