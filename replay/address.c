#include "replay/address.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "net/http.h"
#include "recorder/record/routing.h"

/* From where a cloud names the model, or else the last segment. */
#define OWN_PATH "(?|.*(/(?:deployments|projects)/.*)|.*(/models?/.*)|(/[^/]+)/?\\z)"
#define CREDENTIAL_PARAMETER "(?i)\\A[^=]*(key|token|secret|sig|credential|x-amz-)"

Difference *address_compare_hosts(const Recording *recording, const RecordedExchange *exchange,
                                  const LiveRequest *live)
{
    const char *origin = exchange->event->http.origin;
    const char *server = recording_server(recording, exchange);
    if (!server || !live->origin || http_same_origin(server, live->origin))
        return NULL;
    /* The client may still be set up for the proxy that recorded it. */
    const char *host = origin ? NULL : json_text(exchange->event->http.request_headers, "host");
    g_autofree char *proxy = g_strconcat("http://", host, NULL);
    if (host && http_same_origin(proxy, live->origin))
        return NULL;
    return difference_new_of(exchange->number, "server", server, live->origin);
}

static char *reduce_target(const char *target, gboolean whole)
{
    size_t path_len = strcspn(target, "?");
    g_autofree char *path = g_strndup(target, path_len);
    g_autofree char *own = whole ? NULL : pattern_capture(OWN_PATH, path);
    GString *reduced = g_string_new(own ? own : path);
    g_auto(GStrv) parameters = g_strsplit(target + path_len + (target[path_len] == '?'), "&", -1);
    qsort(parameters, g_strv_length(parameters), sizeof *parameters, array_compare_texts);
    char separator = '?';
    for (char **parameter = parameters; *parameter; parameter++) {
        if (pattern_match(CREDENTIAL_PARAMETER, *parameter))
            continue;
        g_string_append(g_string_append_c(reduced, separator), *parameter);
        separator = '&';
    }
    return g_string_free(reduced, FALSE);
}

Difference *address_compare_paths(const RecordedExchange *exchange, const LiveRequest *live)
{
    if (strcmp(exchange->path, live->target) == 0)
        return NULL;
    gboolean whole = exchange->event->http.origin && live->origin;
    g_autofree char *recorded = reduce_target(exchange->path, whole);
    g_autofree char *asked = reduce_target(live->target, whole);
    return strcmp(recorded, asked) == 0
               ? NULL
               : difference_new_of(exchange->number, "path", recorded, asked);
}

const char *address_target_at_proxy(const Recording *recording, const char *origin,
                                    const char *target)
{
    const char *upstream = recording->command_start->upstream;
    const char *path = NULL;
    g_autofree char *server = origin ? routing_split_url(upstream, &path) : NULL;
    if (!server || !http_same_origin(server, origin))
        return target;
    size_t len = strlen(path) - g_str_has_suffix(path, "/");
    if (strncmp(target, path, len) != 0)
        return target;
    if (!target[len])
        return "/";
    return target[len] == '/' ? target + len : target;
}
