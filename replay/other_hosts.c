#include "replay/other_hosts.h"

#include "base/array.h"
#include "net/forward.h"
#include "wire/codec.h"

#define MAX_NAMED 10

/* An application of the user's own may have a path that ends in /messages too. */
static gboolean asks_model(const HttpRequest *request)
{
    WireApi api = wire_api_for_target(request->target);
    if (api == WIRE_API_NONE)
        return FALSE;
    g_autoptr(WireRequest) parsed = wire_request_parse(api, request->target, request->body, NULL);
    return (parsed && parsed->model) || http_headers_get(request->headers, "Content-Encoding") ||
           (request->websocket && api == WIRE_API_RESPONSES);
}

static gboolean is_allowed(const OtherHosts *others, const char *url)
{
    return others->allowed && http_forward_opens(others->allowed, url);
}

/* Node.js, for one, sends even plain HTTP through a tunnel. */
static gboolean reads_tunnel(HttpBackend *backend, const char *url)
{
    int port = 0;
    g_autofree char *host = http_split_origin(url, &port);
    return http_is_loopback(host) && !is_allowed((OtherHosts *)backend, url);
}

static HttpCall *open_other(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    OtherHosts *others = (OtherHosts *)backend;
    if (asks_model(request))
        return others->stand_in->front->open(others->stand_in->front, request, reply);
    g_autofree char *url =
        request->origin ? g_strdup(request->origin) : g_strconcat("http://", request->target, NULL);
    int port = 0;
    g_autofree char *host = http_split_origin(url, &port);
    if (http_is_loopback(host) || is_allowed(others, url))
        return others->stand_in->upstream->open(others->stand_in->upstream, request, reply);
    if (others->refused->len < MAX_NAMED)
        array_add_text_once(others->refused, host);
    return http_reply_error(reply, 403, "a replay lets no request out; see --allow-host");
}

void other_hosts_init(OtherHosts *others, StandIn *stand_in, const char *const *allowed)
{
    *others = (OtherHosts){
        .backend.open = open_other,
        .stand_in = stand_in,
        .allowed = allowed,
        .refused = g_ptr_array_new_with_free_func(g_free),
    };
    stand_in->others = &others->backend;
    stand_in->others_read = reads_tunnel;
}

void other_hosts_clear(OtherHosts *others)
{
    g_clear_pointer(&others->refused, g_ptr_array_unref);
}
