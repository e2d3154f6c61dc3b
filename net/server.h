/* An HTTP/1.1 server that hands each request to a backend. */
#pragma once

#include <uv.h>

#include "net/backend.h"

typedef struct HttpServer HttpServer;

/* Accepts on `listener_fd`, a listening TCP socket, which it takes. `backend` is borrowed. */
HttpServer *http_server_new(uv_loop_t *loop, int listener_fd, HttpBackend *backend);

/* Stops accepting and cancels the open exchanges, so the backend may be freed when this returns.
 * The server frees itself as the loop runs on. Accepts NULL. */
void http_server_close(HttpServer *server);

/* Opens a listening socket at "HOST:PORT", ":PORT" or "PORT"; the host defaults to loopback, and
 * port 0 picks a free one. Returns the socket and its "http://host:port" in `url`, or -1. */
int http_listen(const char *address, char **url, GError **error);
