/* What answers HTTP requests: the upstream client, a fake, a replay, or the recorder in front of
 * one of them. Everything here runs on one libuv loop.
 *
 * An exchange has two halves. The caller's is an HttpReply, which the backend writes to; the
 * backend's is an HttpCall, which the caller steers. Each is the first member of its owner's
 * struct. The exchange is over, and neither half may be touched again, once the backend has called
 * `end` or the caller has called `cancel`. A reply never calls `cancel` from inside its own
 * operations, and a call never writes to the reply from inside `cancel`. */
#pragma once

#include "net/http.h"
#include "net/websocket.h"

#define HTTP_NOT_A_FORWARD_PROXY "this is not a forward proxy; give its URL as the API's base URL"
/* The failure of an exchange that its client gave up. To end with it hangs up without a word. */
#define HTTP_CLIENT_LEFT "the client left"

typedef struct HttpReply HttpReply;
struct HttpReply {
    /* Once, first. `headers` is borrowed. Status 101 accepts a WebSocket. */
    void (*head)(HttpReply *reply, int status, const GPtrArray *headers);
    /* Part of the body. The bytes are always taken; FALSE asks for no more until `resume`. */
    gboolean (*data)(HttpReply *reply, const char *data, size_t len);
    /* One whole WebSocket message, after status 101. Returns as `data` does. */
    gboolean (*message)(HttpReply *reply, GBytes *message, gboolean binary);
    /* Last. With a `failure`, the client gets a 502 that says it or, after `head`, a cut stream. */
    void (*end)(HttpReply *reply, const char *failure);
    /* Stops or restarts the call's `message`s, for a backend that is behind. May be NULL. */
    void (*hold)(HttpReply *reply, gboolean held);
    /* How the server ended a WebSocket, just before `end`. May be NULL. */
    void (*closed)(HttpReply *reply, const WebSocketClose *close);
};

typedef struct HttpCall HttpCall;
struct HttpCall {
    /* The client left. */
    void (*cancel)(HttpCall *call);
    /* The client has caught up. May be NULL. */
    void (*resume)(HttpCall *call);
    /* One whole WebSocket message from the client, or bytes for a CONNECT that got status 200.
     * May be NULL if neither is ever accepted. */
    void (*message)(HttpCall *call, GBytes *message, gboolean binary);
    /* How the client ended a WebSocket, just before `cancel`. May be NULL. */
    void (*closed)(HttpCall *call, const WebSocketClose *close);
};

typedef struct HttpBackend HttpBackend;
struct HttpBackend {
    /* Starts an exchange. Returns NULL if and only if it has already ended it. `request` is
     * borrowed. */
    HttpCall *(*open)(HttpBackend *backend, HttpRequest *request, HttpReply *reply);
    /* No browser can reach it, so a request may name any host, and may be a CONNECT. */
    gboolean takes_any_host;
};

/* Answers and ends in one go. Returns NULL, for `open` to return. */
HttpCall *http_reply_whole(HttpReply *reply, int status, const char *content_type, const char *body,
                           size_t len);
/* The same, with `message` in the JSON shape that the clients of most APIs know how to show. */
HttpCall *http_reply_error(HttpReply *reply, int status, const char *message);
/* Calls the reply's `hold`, if it has one. */
void http_reply_hold(HttpReply *reply, gboolean held);
