/* One client of a server: its requests, one at a time, and what they turn into. */
#pragma once

#include <uv.h>

#include "net/authority.h"
#include "net/backend.h"
#include "net/forward.h"

#define HTTP_MAX_CONNECTIONS 2048
/* The bodies of all the requests that are arriving or being answered. */
#define HTTP_MAX_OPEN_BODIES_MIB 1024

/* What the connections of a server share. */
typedef struct {
    HttpBackend *backend;
    const HttpForward *forward; /* NULL unless the server is a forward proxy */
    Authority *authority;       /* NULL unless connections start with TLS */
    gboolean loopback;
    gboolean one_user;
    size_t body_room;   /* the sum over the connections */
    GQueue connections; /* each adds and removes itself */
} ServerState;

typedef struct Connection Connection;

/* `shared` is a GRcBox, and the connection holds a reference until it has freed itself. */
void connection_accept(uv_stream_t *listener, ServerState *shared);
/* Cancels the open exchange, if any. The server's backends are not used again. */
void connection_close(Connection *connection);
