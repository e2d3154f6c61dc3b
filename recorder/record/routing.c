/* The harness is given the recorder's address with the path of its own endpoint, and the recorder
 * passes requests to that endpoint's origin. So every path stays as the harness would have sent it.
 */
#include "recorder/record/routing.h"

#include "base/array.h"
#include "base/error.h"
#include "harness/signs.h"
#include "recorder/record/settings.h"
#include "scenario/template.h"

static const char *const trust_variables[] = {"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE",
                                              "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"};

char *routing_split_url(const char *url, const char **path)
{
    char *origin = signs_capture("(?i)\\A(https?://[^/?#\\s]+)", url);
    *path = origin ? url + strlen(origin) : NULL;
    return origin;
}

/* Clients disagree on whether a base URL ends in the API's version, so --upstream may or may not.
 */
static char *fit_path(const char *given, const char *own, const char *usual)
{
    g_autofree char *path = g_strndup(given, strlen(given) - g_str_has_suffix(given, "/"));
    if (usual)
        return g_strdup(*path ? path : own && *own ? own : usual);
    char *unversioned = signs_capture("\\A(.*)/v1(beta)?\\z", path);
    return unversioned ? unversioned : g_steal_pointer(&path);
}

static void add_base_route(Routing *routing, cJSON *route, const char *upstream)
{
    const char *own_path = NULL;
    const char *given_path = NULL;
    g_autofree char *own = routing_split_url(json_text(route, "endpoint"), &own_path);
    g_autofree char *given = routing_split_url(upstream, &given_path);
    const char *origin = given ? given : own;
    if (!origin || (routing->upstream && strcmp(routing->upstream, origin) != 0))
        return;
    g_autofree char *path =
        given ? fit_path(given_path, own_path, json_text(route, "path")) : g_strdup(own_path);
    json_set_text(route, "path", path);
    cJSON_AddItemToArray(routing->routes, json_copy(route));
    if (!routing->upstream)
        routing->upstream = g_strdup(origin);
}

/* A host may be written as a URL, since the user's settings hold those. */
static void add_host(Routing *routing, const char *written)
{
    const char *path = NULL;
    g_autofree char *origin = routing_split_url(written, &path);
    g_autoptr(GUri) uri = origin ? g_uri_parse(origin, G_URI_FLAGS_NONE, NULL) : NULL;
    const char *host = uri ? g_uri_get_host(uri) : written;
    if (!*host || (origin && g_strcmp0(origin, routing->upstream) == 0))
        return;
    if (!routing->hosts) {
        routing->hosts = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(routing->hosts, NULL);
    }
    g_ptr_array_insert(routing->hosts, (int)routing->hosts->len - 1, g_strdup(host));
    routing->plain |= uri && strcmp(g_uri_get_scheme(uri), "http") == 0;
}

Routing *routing_new(const cJSON *section, const cJSON *values, const char *upstream,
                     GError **error)
{
    if (upstream && !signs_match("(?i)\\Ahttps?://[^/?#\\s]", upstream)) {
        error_set(error, ERROR_INPUT, "--upstream needs an http:// or https:// URL, not \"%s\"",
                  upstream);
        return NULL;
    }
    g_autoptr(Routing) routing = g_new0(Routing, 1);
    routing->routes = cJSON_CreateArray();
    JSON_EACH (written, json_member(section, "routes")) {
        g_autoptr(cJSON) route = template_expand_tree(written, values);
        if (!settings_allow(written, NULL, values))
            continue;
        if (json_member(route, "endpoint"))
            add_base_route(routing, route, upstream);
        else if (!upstream)
            cJSON_AddItemToArray(routing->routes, json_copy(route));
        JSON_EACH (host, upstream ? NULL : json_member(route, "hosts"))
            add_host(routing, host->valuestring);
    }
    if (routing->upstream || routing->hosts)
        return g_steal_pointer(&routing);
    g_autofree char *hints = routing_explain(routing, section, values);
    error_set(error, ERROR_INPUT, "%s%s",
              upstream ? "the harness cannot be pointed at --upstream as it is set up."
                       : "cannot tell where the harness's model is; give its URL with --upstream.",
              hints);
    return NULL;
}

void routing_free(Routing *routing)
{
    if (!routing)
        return;
    g_free(routing->upstream);
    g_clear_pointer(&routing->hosts, g_ptr_array_unref);
    cJSON_Delete(routing->routes);
    g_free(routing);
}

static void set_proxy(const Routing *routing, Invocation *invocation, const cJSON *values)
{
    const char *url = json_text(values, "gatepost_url");
    invocation_set(invocation, "HTTPS_PROXY", url);
    invocation_set(invocation, "https_proxy", url);
    if (routing->plain) {
        invocation_set(invocation, "HTTP_PROXY", url);
        invocation_set(invocation, "http_proxy", url);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(trust_variables); i++)
        invocation_set(invocation, trust_variables[i], json_text(values, "ca_file"));
}

/* The user's own proxy could not reach the recorder on loopback. */
static void exempt_loopback(Invocation *invocation, const char *variable, const char *other)
{
    const char *old = g_getenv(variable) ? g_getenv(variable) : g_getenv(other);
    g_autofree char *list = g_strconcat(old ? old : "", old && *old ? "," : "", "127.0.0.1", NULL);
    if (g_strcmp0(old, "*") != 0)
        invocation_set(invocation, variable, list);
}

static gboolean has_proxy(void)
{
    static const char *const names[] = {"HTTP_PROXY",  "http_proxy", "HTTPS_PROXY",
                                        "https_proxy", "ALL_PROXY",  "all_proxy"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_getenv(names[i]))
            return TRUE;
    }
    return FALSE;
}

gboolean routing_apply(const Routing *routing, Invocation *invocation, const cJSON *values,
                       GError **error)
{
    if (routing->hosts)
        set_proxy(routing, invocation, values);
    if (!routing->plain && (routing->hosts || has_proxy())) {
        exempt_loopback(invocation, "NO_PROXY", "no_proxy");
        exempt_loopback(invocation, "no_proxy", "NO_PROXY");
    }
    g_autoptr(cJSON) known = json_copy(values);
    JSON_EACH (route, routing->routes) {
        g_autofree char *base =
            g_strconcat(json_text(values, "gatepost_url"), json_text(route, "path"), NULL);
        json_set_text(known, "base_url", base);
        if (!invocation_add(invocation, route, known, error))
            return FALSE;
    }
    return TRUE;
}

char *routing_explain(const Routing *routing, const cJSON *section, const cJSON *values)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GString) ways = g_string_new(NULL);
    JSON_EACH (route, routing->routes)
        g_string_append_printf(ways, "%s%s", ways->len ? "; " : "", json_text(route, "about"));
    if (ways->len)
        g_string_append_printf(text, "\nIt was expected through %s.", ways->str);
    if (routing->hosts) {
        g_autofree char *hosts = g_strjoinv(", ", (char **)routing->hosts->pdata);
        g_string_append_printf(text, "\nOnly these hosts were opened: %s.", hosts);
    }
    JSON_EACH (hint, json_member(section, "hints")) {
        g_autofree char *words = template_expand(json_text(hint, "say"), values);
        if (settings_allow(hint, NULL, values))
            g_string_append_printf(text, "\n%s", words);
    }
    return g_string_free(text, FALSE);
}
