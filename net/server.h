/* An HTTP/1.1 server that hands each request to a backend. It has no idle limit, since
 * a model may think in silence for a long time. It refuses requests made by web pages. */
#pragma once

#include <uv.h>

#include "net/authority.h"
#include "net/backend.h"
#include "net/forward.h"

typedef struct HttpServer HttpServer;

/* Accepts on `listener_fd`, a listening TCP socket, which it takes. `backend` is borrowed. */
HttpServer *http_server_new(uv_loop_t *loop, int listener_fd, HttpBackend *backend);

/* The same with TLS, and a certificate for 127.0.0.1 from `authority`, which is borrowed. */
HttpServer *http_server_new_tls(uv_loop_t *loop, int listener_fd, HttpBackend *backend,
                                Authority *authority);

/* `forward` is borrowed until http_server_close. */
void http_server_forward(HttpServer *server, const HttpForward *forward);

/* Refuses the machine's other users from now on. The server must listen on 127.0.0.1. */
void http_server_keep_to_user(HttpServer *server);

/* Stops accepting and cancels the open exchanges, so the backend may be freed when this returns.
 * The server frees itself as the loop runs on. Accepts NULL. */
void http_server_close(HttpServer *server);

/* Opens a listening socket at "HOST:PORT", ":PORT" or "PORT"; the host defaults to loopback, and
 * port 0 picks a free one. Returns the socket and its "http://host:port" in `url`, or -1. */
int http_listen(const char *address, char **url, GError **error);
gboolean http_listens_on_loopback(int socket_fd);
