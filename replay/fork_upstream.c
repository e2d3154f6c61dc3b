#include "replay/fork_upstream.h"

#include "base/array.h"
#include "base/pattern.h"
#include "recorder/record/routing.h"
#include "wire/turn.h"

#define FROM_VERSION "(/v1(?:beta)?/.*)"

/* A base URL may end in the API's version or not, and a path may have a gateway's part before it.
 */
static char *join_paths(const char *base, const char *target)
{
    g_autofree char *prefix = pattern_capture("\\A(.*?)(/v1(beta)?)?/?\\z", base);
    g_autofree char *rest = pattern_capture(FROM_VERSION, target);
    return g_strconcat(prefix, rest ? rest : target, NULL);
}

static HttpCall *open_live(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    const ForkUpstream *fork = (ForkUpstream *)backend;
    HttpBackend *upstream = fork->stand_in->upstream;
    if (!request->origin || wire_api_for_target(request->target) == WIRE_API_NONE)
        return upstream->open(upstream, request, reply);
    const char *path = NULL;
    char *origin = routing_split_url(fork->url, &path);
    g_autofree char *target = *path && !g_str_has_prefix(request->target, path)
                                  ? join_paths(path, request->target)
                                  : g_strdup(request->target);
    g_autoptr(HttpRequest) copy = http_request_new(request->method, target);
    copy->origin = origin;
    copy->tunnelled = request->tunnelled;
    ARRAY_EACH (const HttpHeader, header, request->headers) {
        if (g_ascii_strcasecmp(header->name, "Host") != 0)
            http_headers_add(copy->headers, header->name, header->value);
    }
    g_bytes_unref(copy->body);
    copy->body = g_bytes_ref(request->body);
    return upstream->open(upstream, copy, reply);
}

void fork_upstream_init(ForkUpstream *upstream, const StandIn *stand_in, const char *url)
{
    *upstream = (ForkUpstream){.backend.open = open_live, .stand_in = stand_in, .url = url};
}
