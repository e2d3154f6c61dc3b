/* There are two ways in. In forward mode the harness keeps its endpoint and has the recorder as its
 * proxy. Otherwise its base URL is replaced with the recorder's address and the endpoint's path.
 * Harnesses behave differently at different hosts, so a URL is replaced only where it is on
 * loopback already with no proxy before it, or forward mode is not to be had. */
#include "recorder/record/routing.h"

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "net/http.h"
#include "scenario/template.h"

/* The endpoint of a replay, which the recorder answers for and never connects to. */
#define NO_UPSTREAM "http://127.0.0.1:1"

typedef struct {
    const char *upstream; /* --upstream, or NULL */
    const char *const *kept;
    const char *const *servers;
    gboolean offline;
    gboolean sealed;
    gboolean prefers_forward;
} RoutingOptions;

/* A route that applies to the user's set-up. */
typedef struct {
    const RecordRoute *route;
    char *base_url; /* to give the harness, with placeholders; NULL if it keeps its own */
} ActiveRoute;

static void active_route_free(ActiveRoute *active)
{
    g_free(active->base_url);
    g_free(active);
}

/* Takes `base_url`. */
static void add_route(Routing *routing, const RecordRoute *route, char *base_url)
{
    ActiveRoute *active = g_new(ActiveRoute, 1);
    active->route = route;
    active->base_url = base_url;
    g_ptr_array_add(routing->routes, active);
}

/* NULL for NULL. */
static char *expand(const Routing *routing, const char *text)
{
    return text ? template_expand(text, routing->settings->values) : NULL;
}

char *routing_split_url(const char *url, const char **path)
{
    char *origin = pattern_capture("(?i)\\A(https?://[^/?#\\s]+)", url);
    *path = origin ? url + strlen(origin) : NULL;
    return origin;
}

/* Clients disagree on whether a base URL ends in the API's version, so --upstream is adapted. */
static char *fit_path(const char *given, const char *own, const char *usual)
{
    g_autofree char *path = g_strndup(given, strlen(given) - g_str_has_suffix(given, "/"));
    if (usual)
        return g_strdup(*path ? path : own && *own ? own : usual);
    char *unversioned = pattern_capture("\\A(.*)/v1(beta)?\\z", path);
    return unversioned ? unversioned : g_steal_pointer(&path);
}

/* The host of an origin that may have a login. */
static char *split_origin(const char *origin, int *port)
{
    g_autoptr(GString) url = g_string_new(origin);
    const char *authority = strstr(origin, "//") + 2;
    const char *login_end = strrchr(authority, '@');
    if (login_end)
        g_string_erase(url, authority - origin, login_end + 1 - authority);
    return http_split_origin(url->str, port);
}

/* Takes `host`, which is as in HttpForward. */
static void list_host(Routing *routing, char *host)
{
    g_ptr_array_insert(routing->needs.hosts, (int)routing->needs.hosts->len - 1, host);
}

static char *with_port(const char *host, int port)
{
    return g_strdup_printf(strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, port);
}

/* `written` is a host as in HttpForward, or a URL, since the user's settings hold those. */
static void open_host(Routing *routing, const char *written)
{
    const char *path = NULL;
    g_autofree char *origin = routing_split_url(written, &path);
    if (origin && network_traffic_of(origin) == TRAFFIC_HTTP)
        routing->needs.plain = TRUE;
    else
        routing->needs.secure = TRUE;
    int port = 0;
    g_autofree char *host = origin ? split_origin(origin, &port) : NULL;
    list_host(routing, host ? with_port(host, port) : g_strdup(written));
}

/* A client may know a server on this machine by another name than it was given. */
static void open_server(Routing *routing, const char *url)
{
    open_host(routing, url);
    const char *path = NULL;
    g_autofree char *origin = routing_split_url(url, &path);
    int port = 0;
    g_autofree char *host = split_origin(origin, &port);
    if (!g_strv_contains(http_local_hosts, host))
        return;
    for (const char *const *other = http_local_hosts; *other; other++) {
        if (strcmp(*other, host) != 0)
            list_host(routing, with_port(*other, port));
    }
}

/* An endpoint that is reached by a replaced base URL needs no opening. */
static void add_host(Routing *routing, const char *written)
{
    const char *path = NULL;
    g_autofree char *origin = routing_split_url(written, &path);
    if (origin ? g_strcmp0(origin, routing->upstream) != 0 : *written && !strchr(written, '/'))
        open_host(routing, written);
}

/* The first of the route's variables that the harness cannot be given, or NULL. */
static char *find_overridden_variable(const Routing *routing, const RecordRoute *route)
{
    ARRAY_EACH (const NamedText, variable, route->additions.env) {
        g_autofree char *name = expand(routing, variable->name);
        if (!settings_can_change(routing->settings, name))
            return g_steal_pointer(&name);
    }
    return NULL;
}

static gboolean should_replace(const Routing *routing, const RoutingOptions *options,
                               const RecordRoute *route, const char *origin)
{
    if (strchr(origin, '@') || (routing->upstream && strcmp(routing->upstream, origin) != 0))
        return FALSE;
    g_autofree char *keep = expand(routing, route->keep);
    gboolean kept = keep && pattern_match(keep, origin);
    Traffic traffic = network_traffic_of(origin);
    gboolean proxied = *network_proxy_for(routing->network, traffic, origin) != '\0';
    int port = 0;
    g_autofree char *host = split_origin(origin, &port);
    if (!routing->needs.unknown_client)
        return !kept && (!options->prefers_forward || (http_is_loopback(host) && !proxied));
    /* A client that is not known may heed no proxy. But where one would see its key in clear text,
     * the choice has to be the client's own. */
    return options->upstream || !(kept || (proxied && traffic == TRAFFIC_HTTP));
}

static gboolean is_kept(const RoutingOptions *options, const RecordRoute *route)
{
    ARRAY_EACH (const NamedText, variable, options->kept ? route->additions.env : NULL) {
        if (g_strv_contains(options->kept, variable->name))
            return TRUE;
    }
    return FALSE;
}

static gboolean add_endpoint(Routing *routing, const RoutingOptions *options,
                             const RecordRoute *route, GError **error)
{
    g_autofree char *endpoint = expand(routing, route->endpoint);
    const char *own_path = NULL;
    const char *given_path = NULL;
    g_autofree char *own = routing_split_url(endpoint, &own_path);
    if (is_kept(options, route)) {
        if (own)
            open_host(routing, own);
        return TRUE;
    }
    g_autofree char *given = routing_split_url(options->upstream, &given_path);
    const char *origin = given ? given : own;
    if (!origin)
        return TRUE;
    g_autofree char *overridden = find_overridden_variable(routing, route);
    if (given && overridden)
        return error_set(error, ERROR_INPUT, "--upstream cannot be used: %s is set in %s",
                         overridden, settings_find_override(routing->settings, overridden)->about);

    g_autofree char *usual_path = expand(routing, route->path);
    g_autofree char *path = given ? fit_path(given_path, own_path, usual_path) : g_strdup(own_path);
    if (overridden || !should_replace(routing, options, route, origin)) {
        add_host(routing, origin);
        add_route(routing, route, given ? g_strconcat(origin, path, NULL) : NULL);
        return TRUE;
    }
    if (!routing->upstream)
        routing->upstream = g_strdup(origin);
    /* The scheme stays: Codex, for one, asks only an https endpoint for its models. */
    gboolean secure = !routing->needs.unknown_client && network_traffic_of(origin) == TRAFFIC_HTTPS;
    routing->needs.secure_base |= secure;
    const char *recorder = secure ? "https://{{gatepost_address}}" : PROXY_VARIABLES_RECORDER;
    add_route(routing, route, g_strconcat(recorder, path, NULL));
    return TRUE;
}

static void add_hosts(Routing *routing, const RecordRoute *route)
{
    ARRAY_EACH (const char, written, route->hosts) {
        g_autofree char *lines = expand(routing, written);
        g_auto(GStrv) hosts = g_strsplit(lines, "\n", -1);
        for (char **host = hosts; *host; host++)
            add_host(routing, *host);
    }
    if (!route->endpoint)
        add_route(routing, route, NULL);
}

static Routing *choose_routes(const RecordSection *section, const Settings *settings,
                              const RoutingOptions *options, GError **error)
{
    g_autoptr(Routing) routing = g_new0(Routing, 1);
    routing->section = section;
    routing->settings = settings;
    routing->routes = g_ptr_array_new_with_free_func((GDestroyNotify)active_route_free);
    routing->needs.hosts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(routing->needs.hosts, NULL);
    routing->needs.unknown_client = !section->has_network;
    routing->network = network_new(&section->network, settings->env);
    gboolean has_servers = options->servers && *options->servers;
    ARRAY_EACH (const RecordRoute, route, section->routes) {
        if (!settings_match(&route->condition, NULL, settings->values))
            continue;
        if (route->endpoint && !add_endpoint(routing, options, route, error))
            return NULL;
        /* A route with neither an endpoint nor hosts only makes the client heed its proxy. */
        gboolean serves_proxy = !route->endpoint && route->hosts->len == 0;
        if (!options->upstream || options->offline || options->kept ||
            (serves_proxy && has_servers))
            add_hosts(routing, route);
    }
    if (!routing->upstream && !routing->needs.secure && !routing->needs.plain) {
        g_autofree char *hints = routing_explain(routing);
        error_set(error, ERROR_INPUT, "%s%s",
                  options->upstream
                      ? "the harness cannot be pointed at --upstream as it is set up."
                      : "cannot tell where the harness's model is; give its URL with --upstream.",
                  hints);
        return NULL;
    }
    for (const char *const *url = options->servers; url && *url; url++)
        open_server(routing, *url);
    routing->needs.sealed = options->sealed;
    routing->needs.secure |= options->sealed;
    routing->needs.plain |= options->sealed;
    routing->proxy_env = proxy_variables_plan(settings, &section->network, &routing->needs, error);
    routing->forwards = routing->needs.secure_base;
    JSON_EACH (variable, routing->proxy_env)
        routing->forwards |= strcmp(variable->valuestring, PROXY_VARIABLES_RECORDER) == 0;
    return routing->proxy_env ? g_steal_pointer(&routing) : NULL;
}

/* Tries the ways in from the best to the worst, and gives the error of the last. */
static Routing *choose_way(const RecordSection *section, const Settings *settings,
                           RoutingOptions options, GError **error)
{
    options.prefers_forward = TRUE;
    options.sealed = options.offline;
    Routing *routing = choose_routes(section, settings, &options, NULL);
    options.sealed = FALSE;
    if (!routing && options.offline)
        routing = choose_routes(section, settings, &options, NULL);
    options.prefers_forward = FALSE;
    return routing ? routing : choose_routes(section, settings, &options, error);
}

static gboolean check_url(const char *option, const char *url, GError **error)
{
    return pattern_match("(?i)\\Ahttps?://[^/?#\\s]", url) ||
           error_set(error, ERROR_INPUT, "%s needs an http:// or https:// URL, not \"%s\"", option,
                     url);
}

Routing *routing_new(const RecordSection *section, const Settings *settings,
                     const RoutingSpec *spec, GError **error)
{
    if (spec->upstream && !check_url("--upstream", spec->upstream, error))
        return NULL;
    for (const char *const *url = spec->servers; url && *url; url++) {
        if (!check_url("--mcp", *url, error))
            return NULL;
    }
    RoutingOptions options = {.upstream = spec->upstream,
                              .kept = spec->kept,
                              .servers = spec->servers,
                              .offline = spec->offline};
    /* A client that had a base URL gets one again, though this machine may give it none. A known
     * harness keeps the one that it has. */
    g_autoptr(Routing) own = spec->base_path ? choose_way(section, settings, options, NULL) : NULL;
    if (own && own->upstream && !own->needs.unknown_client)
        return g_steal_pointer(&own);
    RoutingOptions replaced = options;
    g_autofree char *url = g_strconcat(NO_UPSTREAM, spec->base_path, NULL);
    replaced.upstream = url;
    Routing *routing = spec->base_path ? choose_way(section, settings, replaced, NULL) : NULL;
    return routing ? routing : choose_way(section, settings, options, error);
}

void routing_free(Routing *routing)
{
    if (!routing)
        return;
    network_unref(routing->network);
    g_free(routing->upstream);
    g_ptr_array_unref(routing->needs.hosts);
    g_ptr_array_unref(routing->routes);
    cJSON_Delete(routing->proxy_env);
    g_free(routing);
}

gboolean routing_apply(const Routing *routing, Invocation *invocation, const char *certificate,
                       GError **error)
{
    const cJSON *values = routing->settings->values;
    if ((routing->needs.secure || routing->needs.secure_base) &&
        !proxy_variables_trust(invocation, &routing->section->network, certificate, error))
        return FALSE;
    JSON_EACH (variable, routing->proxy_env) {
        g_autofree char *value = template_expand(variable->valuestring, values);
        invocation_set(invocation, variable->string, value);
    }
    g_autoptr(cJSON) known = json_copy(values);
    json_set_text(known, "gatepost_address", json_text(values, "gatepost_url") + strlen("http://"));
    ARRAY_EACH (const ActiveRoute, active, routing->routes) {
        if (active->route->endpoint && !active->base_url)
            continue;
        json_set_text(known, "base_url", active->base_url ? active->base_url : "");
        /* The base URL, like any value that was found before the recorder listened, still has a
         * placeholder for its address. */
        g_autoptr(cJSON) resolved = template_expand_tree(known, known);
        if (!invocation_add(invocation, &active->route->additions, resolved, error))
            return FALSE;
    }
    return TRUE;
}

char *routing_explain(const Routing *routing)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GString) ways = g_string_new(NULL);
    ARRAY_EACH (const ActiveRoute, active, routing->routes) {
        g_autofree char *about = expand(routing, active->route->about);
        g_string_append_printf(ways, "%s%s", ways->len ? "; " : "", about);
    }
    if (ways->len)
        g_string_append_printf(text, "\nIt was expected through %s.", ways->str);
    if (routing->needs.secure || routing->needs.plain) {
        const char *before = "\nOnly these hosts were opened: ";
        ARRAY_EACH (const char, host, routing->needs.hosts) {
            if (!host || *host == '!')
                continue;
            g_string_append(g_string_append(text, before), host);
            before = ", ";
        }
        g_string_append(text, ".\nIf the command is a script that sets a proxy or an authority, "
                              "export those before `record` instead.");
    }
    ARRAY_EACH (const RecordHint, hint, routing->section->hints) {
        g_autofree char *words = expand(routing, hint->say);
        if (settings_match(&hint->condition, NULL, routing->settings->values))
            g_string_append_printf(text, "\n%s", words);
    }
    return g_string_free(text, FALSE);
}
