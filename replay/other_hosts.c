#include "replay/other_hosts.h"

#include "base/array.h"
#include "base/pattern.h"
#include "net/forward.h"

#define LOOPBACK_HOST "\\A(localhost|127(\\.\\d{1,3}){3}|::1)\\z"
#define MAX_NAMED 10

static HttpCall *open_other(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    OtherHosts *others = (OtherHosts *)backend;
    g_autofree char *url =
        request->origin ? g_strdup(request->origin) : g_strconcat("http://", request->target, NULL);
    int port = 0;
    g_autofree char *host = http_split_origin(url, &port);
    if (pattern_match(LOOPBACK_HOST, host) ||
        (others->allowed && http_forward_opens(others->allowed, url)))
        return others->stand_in->upstream->open(others->stand_in->upstream, request, reply);
    if (others->refused->len < MAX_NAMED)
        array_add_text_once(others->refused, host);
    return http_reply_error(reply, 403, "a replay lets no request out; see --allow-host");
}

void other_hosts_init(OtherHosts *others, const StandIn *stand_in, const char *const *allowed)
{
    *others = (OtherHosts){
        .backend.open = open_other,
        .stand_in = stand_in,
        .allowed = allowed,
        .refused = g_ptr_array_new_with_free_func(g_free),
    };
}

void other_hosts_clear(OtherHosts *others)
{
    g_clear_pointer(&others->refused, g_ptr_array_unref);
}
