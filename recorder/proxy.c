#include "recorder/proxy.h"

#include <unistd.h>

#include "base/error.h"
#include "base/output.h"
#include "base/pattern.h"
#include "base/temp_folder.h"
#include "net/server.h"
#include "net/trust.h"
#include "net/upstream.h"
#include "recorder/endpoint.h"

#define CA_FILE_HEADING                                                                            \
    "# The authorities for clients of a Gatepost proxy. Each start writes them anew.\n"

struct Proxy {
    char *url;
    int listener_fd;
    char *folder; /* temporary */
    char *ca_file;
    HttpForward forward;
    Upstream *upstream;
    Recorder *recorder;
    Endpoint endpoint;
    HttpServer *server;
};

static const char *test_ca_file(const char *path)
{
    g_autoptr(GBytes) file = document_read_file(path, NULL);
    return file && g_str_has_prefix(g_bytes_get_data(file, NULL), CA_FILE_HEADING)
               ? NULL
               : "is not a file of certificates that Gatepost wrote";
}

static void proxy_free(Proxy *proxy)
{
    upstream_close(proxy->upstream);
    authority_free(proxy->forward.authority);
    if (proxy->ca_file)
        output_remove(proxy->ca_file, test_ca_file, NULL);
    if (proxy->folder)
        temp_folder_remove(proxy->folder, NULL);
    g_free(proxy->folder);
    g_free(proxy->ca_file);
    g_free(proxy->url);
    g_free(proxy);
}

static gboolean check_address(const Proxy *proxy, const ProxyOptions *options, int listener_fd,
                              GError **error)
{
    if (options->hosts && !http_listens_on_loopback(listener_fd))
        return error_set(
            error, ERROR_INPUT,
            "a forward proxy listens on loopback only: on %s it would relay for anyone",
            proxy->url);
    g_autofree char *own = g_strconcat(proxy->url, "/", NULL);
    g_autofree char *upstream = g_strconcat(options->upstream ? options->upstream : "", "/", NULL);
    if (g_str_has_prefix(upstream, own))
        return error_set(error, ERROR_INPUT,
                         "the upstream is this proxy's own address, %s; give the real API's URL",
                         proxy->url);
    return TRUE;
}

static gboolean prepare_forwarding(Proxy *proxy, const ProxyOptions *options,
                                   const Network *network, GError **error)
{
    proxy->forward = (HttpForward){
        .hosts = options->hosts,
        .own_url = proxy->url,
        .authority = authority_new(),
        .others = upstream_backend(proxy->upstream),
    };
    if (options->stand_in && options->stand_in->others) {
        proxy->forward.others = options->stand_in->others;
        proxy->forward.others_read = options->stand_in->others_read;
    }
    if (!options->ca_file && !(proxy->folder = temp_folder_new(error)))
        return FALSE;
    g_autofree char *path = options->ca_file
                                ? g_canonicalize_filename(options->ca_file, NULL)
                                : g_build_filename(proxy->folder, "authorities.pem", NULL);
    g_autofree char *certificate = proxy_certificate(proxy);
    g_autofree char *own = g_strconcat(CA_FILE_HEADING, certificate, NULL);
    g_autofree char *all = trust_join(own, (const char *const *)network->authority_files);
    if (!output_write(path, all, test_ca_file, error))
        return FALSE;
    proxy->ca_file = g_steal_pointer(&path);
    return TRUE;
}

/* A shell that is set up for the proxy's clients may be the one that starts it. */
static gboolean check_network(const Proxy *proxy, const Network *network, GError **error)
{
    g_autofree char *pattern = g_strdup_printf("\\A(http://)?(127\\.0\\.0\\.1|localhost)%s/?\\z",
                                               strrchr(proxy->url, ':'));
    for (Traffic traffic = 0; traffic < TRAFFIC_KINDS; traffic++) {
        if (pattern_match(pattern, network->proxy[traffic]))
            return error_set(error, ERROR_INPUT,
                             "a variable such as HTTPS_PROXY names this proxy's own address, %s; "
                             "set it for the client alone",
                             proxy->url);
    }
    return TRUE;
}

/* The recorder comes last, since it creates the trace. */
static gboolean assemble(Proxy *proxy, uv_loop_t *loop, const ProxyOptions *options, GError **error)
{
    g_autoptr(Network) network =
        options->network ? network_ref(options->network) : network_new_usual();
    proxy->upstream = upstream_new(loop, network, options->upstream, options->hosts != NULL, error);
    if (!proxy->upstream || !check_network(proxy, network, error) ||
        (options->hosts && !prepare_forwarding(proxy, options, network, error)))
        return FALSE;
    RecorderOptions recording = options->recorder;
    recording.backend = upstream_backend(proxy->upstream);
    if (options->stand_in) {
        options->stand_in->upstream = recording.backend;
        recording.backend = options->stand_in->front;
    }
    if (recording.path && !(proxy->recorder = recorder_new(loop, &recording, error)))
        return FALSE;
    endpoint_init(&proxy->endpoint, proxy->recorder, options->channels, options->withheld);
    if (!proxy->recorder)
        proxy->endpoint.traffic = recording.backend;
    return TRUE;
}

Proxy *proxy_new(uv_loop_t *loop, const ProxyOptions *options, GError **error)
{
    Proxy *proxy = g_new0(Proxy, 1);
    int listener_fd = http_listen(options->listen ? options->listen : "0", &proxy->url, error);
    if (listener_fd < 0 || !check_address(proxy, options, listener_fd, error) ||
        !assemble(proxy, loop, options, error)) {
        if (listener_fd >= 0)
            close(listener_fd);
        proxy_free(proxy);
        return NULL;
    }
    proxy->listener_fd = listener_fd;
    proxy->server = http_server_new(loop, listener_fd, &proxy->endpoint.front);
    if (options->hosts)
        http_server_forward(proxy->server, &proxy->forward);
    if (options->network && network_has_login(options->network))
        http_server_keep_to_user(proxy->server);
    return proxy;
}

const char *proxy_url(const Proxy *proxy)
{
    return proxy->url;
}

Recorder *proxy_recorder(Proxy *proxy)
{
    return proxy->recorder;
}

const char *proxy_ca_file(const Proxy *proxy)
{
    return proxy->ca_file;
}

char *proxy_certificate(const Proxy *proxy)
{
    return authority_certificate(proxy->forward.authority);
}

int proxy_listener(const Proxy *proxy)
{
    return proxy->listener_fd;
}

gboolean proxy_close(Proxy *proxy, const Event *end, GError **error)
{
    http_server_close(proxy->server);
    gboolean written = !proxy->recorder || recorder_close(proxy->recorder, end, error);
    proxy_free(proxy);
    return written;
}
