#include "replay/fork_upstream.h"

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "recorder/record/routing.h"
#include "replay/recorded_client.h"

#define FROM_VERSION "(/v1(?:beta)?/.*)"

/* A base URL may end in the API's version or not, and a path may have a gateway's part before it.
 */
static char *join_paths(const char *base, const char *target)
{
    g_autofree char *rest = pattern_capture(FROM_VERSION, target);
    g_autofree char *prefix =
        pattern_capture(rest ? "\\A(.*?)(/v1(beta)?)?/?\\z" : "\\A(.*?)/?\\z", base);
    if (!*base || g_str_has_prefix(target, base))
        return g_strdup(target);
    return g_strconcat(prefix, rest ? rest : target, NULL);
}

static gboolean is_redirected(const ForkUpstream *fork, const HttpRequest *request)
{
    if (!request->origin)
        return fork->listens;
    return wire_api_for_target(request->target) != WIRE_API_NONE && fork->replaced &&
           http_same_origin(request->origin, fork->replaced);
}

static HttpCall *open_live(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    const ForkUpstream *fork = (ForkUpstream *)backend;
    HttpBackend *upstream = fork->stand_in->upstream;
    if (!is_redirected(fork, request))
        return upstream->open(upstream, request, reply);
    g_autofree char *target = join_paths(fork->path, request->target);
    g_autoptr(HttpRequest) copy = http_request_new(request->method, target);
    copy->origin = request->origin ? g_strdup(fork->origin) : NULL;
    copy->tunnelled = request->tunnelled;
    ARRAY_EACH (const HttpHeader, header, request->headers) {
        if (g_ascii_strcasecmp(header->name, "Host") != 0)
            http_headers_add(copy->headers, header->name, header->value);
    }
    g_bytes_unref(copy->body);
    copy->body = g_bytes_ref(request->body);
    return upstream->open(upstream, copy, reply);
}

void fork_upstream_init(ForkUpstream *upstream, const StandIn *stand_in, const char *url,
                        gboolean listens)
{
    *upstream = (ForkUpstream){.backend.open = open_live, .stand_in = stand_in, .listens = listens};
    upstream->origin = routing_split_url(url, &upstream->path);
}

void fork_upstream_clear(ForkUpstream *upstream)
{
    g_clear_pointer(&upstream->origin, g_free);
}

static gboolean same_server(const char *left, const char *right)
{
    return left && right ? http_same_origin(left, right) : left == right;
}

/* Whether the clients that read the variable asked the provider that is replaced, and did not reach
 * another through it. */
static gboolean leads_to_replaced(const ForkUpstream *upstream, const Recording *recording,
                                  const char *variable)
{
    gboolean leads = FALSE;
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        if (g_strcmp0(recorded_client_variable(exchange->api), variable) != 0)
            continue;
        if (same_server(recording_server(recording, exchange), upstream->replaced))
            leads = TRUE;
        else if (!exchange->event->http.origin)
            return FALSE;
    }
    return leads;
}

gboolean fork_upstream_choose(ForkUpstream *upstream, const Recording *recording, GError **error)
{
    const RecordedExchange *first = NULL;
    const RecordedExchange *chosen = NULL;
    const char *second = NULL;
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        const char *server = recording_server(recording, exchange);
        if (exchange->api == WIRE_API_NONE)
            continue;
        first = first ? first : exchange;
        if (same_server(server, upstream->origin) || (!chosen && !exchange->event->http.origin))
            chosen = exchange;
        if (!same_server(server, recording_server(recording, first)))
            second = server;
    }
    if (!first)
        return TRUE;
    if (!chosen && second)
        return error_set(error, ERROR_INPUT,
                         "the trace asks models at both %s and %s, so --upstream has to name one "
                         "of its hosts; otherwise a key might go to the wrong provider",
                         recording_server(recording, first), second);
    upstream->replaced = recording_server(recording, chosen ? chosen : first);
    size_t count = 0;
    for (WireApi api = WIRE_API_MESSAGES; api <= WIRE_API_GEMINI; api++) {
        const char *variable = recorded_client_variable(api);
        if (!g_strv_contains(upstream->kept, variable) &&
            !leads_to_replaced(upstream, recording, variable))
            upstream->kept[count++] = variable;
    }
    return TRUE;
}
