#include "cli/serve.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "cli/command.h"
#include "net/server.h"

static void on_signal(uv_signal_t *handle, int number)
{
    uv_stop(handle->loop);
}

/* A relayed stream takes two descriptors, and the usual soft limit is 1024. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

/* As SIGHUP is under nohup. */
static gboolean is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void serve_until_signal(uv_loop_t *loop, const char *url)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    /* They stay open, so that a second signal cannot cut the tidying up short. */
    static uv_signal_t handles[G_N_ELEMENTS(numbers)];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (numbers[i] == SIGHUP && is_ignored(SIGHUP))
            continue;
        uv_signal_init(loop, &handles[i]);
        uv_signal_start(&handles[i], on_signal, numbers[i]);
        uv_unref((uv_handle_t *)&handles[i]);
    }
    raise_descriptor_limit();
    printf("listening on %s\n", url);
    fflush(stdout);
    uv_run(loop, UV_RUN_DEFAULT);
}

gboolean serve_backend(uv_loop_t *loop, const char *address, HttpBackend *backend, GError **error)
{
    if (!address)
        return error_set(error, ERROR_INPUT, "--listen is missing; try --listen 127.0.0.1:8400");
    g_autofree char *url = NULL;
    int listener_fd = http_listen(address, &url, error);
    if (listener_fd < 0)
        return FALSE;
    HttpServer *server = http_server_new(loop, listener_fd, backend);
    serve_until_signal(loop, url);
    http_server_close(server);
    uv_run(loop, UV_RUN_NOWAIT);
    return TRUE;
}

gboolean serve_proxy(const ProxyOptions *options, const char *notice, GError **error)
{
    uv_loop_t *loop = uv_default_loop();
    Proxy *proxy = proxy_new(loop, options, error);
    gboolean written = FALSE;
    if (proxy) {
        command_warn("recording to %s", options->recorder.path);
        if (notice)
            command_tell(notice);
        if (options->hosts)
            printf("certificates to trust are in %s\n", proxy_ca_file(proxy));
        serve_until_signal(loop, proxy_url(proxy));
        Event end = {.kind = EVENT_END, .end.outcome = EVENT_OUTCOME_COMPLETED};
        written = proxy_close(proxy, &end, error);
    }
    uv_run(loop, UV_RUN_DEFAULT);
    return written;
}

gboolean serve_check_hosts(const char *option, char **hosts, GError **error)
{
    for (char **host = hosts; host && *host; host++) {
        if (!**host || (strpbrk(*host, "/:") && !g_hostname_is_ip_address(*host)))
            return error_set(error, ERROR_INPUT,
                             "%s takes a host name such as api.example.com, not \"%s\"", option,
                             *host);
    }
    return TRUE;
}
