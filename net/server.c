#include "net/server.h"

#include <signal.h>

#include "net/connection.h"

struct HttpServer {
    uv_tcp_t listener;
    ServerState *shared;
};

static void on_connection(uv_stream_t *listener, int status)
{
    HttpServer *server = listener->data;
    if (status == 0)
        connection_accept(listener, server->shared);
}

static void do_nothing(int number)
{
}

/* A write to a peer that has left must fail, not kill. Unlike SIG_IGN, a handler is not inherited
 * by the programs that this one starts. */
static void survive_broken_pipes(void)
{
    const struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &action, NULL);
}

HttpServer *http_server_new(uv_loop_t *loop, int listener_fd, HttpBackend *backend)
{
    survive_broken_pipes();
    HttpServer *server = g_new0(HttpServer, 1);
    server->shared = g_rc_box_new0(ServerState);
    server->shared->backend = backend;
    server->shared->loopback = !backend->takes_any_host && http_listens_on_loopback(listener_fd);
    uv_tcp_init(loop, &server->listener);
    server->listener.data = server;
    if (uv_tcp_open(&server->listener, listener_fd) < 0 ||
        uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection) < 0)
        g_error("descriptor %d is not a listening socket", listener_fd);
    return server;
}

HttpServer *http_server_new_tls(uv_loop_t *loop, int listener_fd, HttpBackend *backend,
                                Authority *authority)
{
    HttpServer *server = http_server_new(loop, listener_fd, backend);
    server->shared->authority = authority;
    return server;
}

void http_server_forward(HttpServer *server, const HttpForward *forward)
{
    server->shared->forward = forward;
}

void http_server_keep_to_user(HttpServer *server)
{
    server->shared->one_user = TRUE;
}

static void on_closed(uv_handle_t *listener)
{
    HttpServer *server = listener->data;
    g_rc_box_release(server->shared);
    g_free(server);
}

void http_server_close(HttpServer *server)
{
    if (!server)
        return;
    for (GList *link = server->shared->connections.head; link; link = link->next)
        connection_close(link->data);
    uv_close((uv_handle_t *)&server->listener, on_closed);
}
