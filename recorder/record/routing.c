/* There are two ways in. In forward mode the harness keeps its endpoint and has the recorder as its
 * proxy. Otherwise its base URL is replaced with the recorder's address and the endpoint's path.
 * Harnesses behave differently at different hosts, so a URL is replaced only where it is on
 * loopback already with no proxy before it, or forward mode is not to be had. */
#include "recorder/record/routing.h"

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "net/http.h"
#include "recorder/record/network_rules.h"
#include "scenario/template.h"

#define LOOPBACK_URL "(?i)\\Ahttps?://(localhost|127\\.[\\d.]+|\\[::1\\])(:\\d+)?(/|\\z)"

/* What routes are chosen from. */
typedef struct {
    const cJSON *section;
    const Settings *settings;
    const char *upstream;
    gboolean prefers_forward;
} Choice;

char *routing_split_url(const char *url, const char **path)
{
    char *origin = pattern_capture("(?i)\\A(https?://[^/?#\\s]+)", url);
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
    char *unversioned = pattern_capture("\\A(.*)/v1(beta)?\\z", path);
    return unversioned ? unversioned : g_steal_pointer(&path);
}

/* `written` is a host as in HttpForward, or a URL, since the user's settings hold those. */
static void add_host(Routing *routing, const char *written)
{
    const char *path = NULL;
    g_autofree char *origin = routing_split_url(written, &path);
    if (origin ? g_strcmp0(origin, routing->upstream) == 0 : !*written || strchr(written, '/'))
        return;
    char *entry = NULL;
    if (origin) {
        const char *login_end = strrchr(origin, '@');
        const char *authority = login_end ? login_end + 1 : strstr(origin, "//") + 2;
        gboolean plain = network_traffic_of(origin) == TRAFFIC_HTTP;
        entry = http_port_of(authority)
                    ? g_strdup(authority)
                    : g_strdup_printf("%s:%d", authority, plain ? HTTP_PORT : HTTPS_PORT);
        routing->needs.plain |= plain;
        routing->needs.secure |= !plain;
    } else {
        entry = g_strdup(written);
        routing->needs.secure = TRUE;
    }
    g_ptr_array_insert(routing->needs.hosts, (int)routing->needs.hosts->len - 1, entry);
}

/* The first of the route's variables that the harness cannot be given, or NULL. */
static const char *find_held_variable(const cJSON *route, const Settings *settings)
{
    JSON_EACH (variable, json_member(route, "env")) {
        if (!settings_can_change(settings, variable->string))
            return variable->string;
    }
    return NULL;
}

static gboolean should_replace(const Routing *routing, const Choice *choice, const cJSON *route,
                               const char *origin)
{
    if (find_held_variable(route, choice->settings) || strchr(origin, '@') ||
        (routing->upstream && strcmp(routing->upstream, origin) != 0))
        return FALSE;
    const char *keep = json_text(route, "keep");
    gboolean kept = keep && pattern_match(keep, origin);
    Traffic traffic = network_traffic_of(origin);
    gboolean proxied = *network_proxy_for(routing->network, traffic, origin) != '\0';
    if (!routing->needs.unknown_client)
        return !kept &&
               (!choice->prefers_forward || (pattern_match(LOOPBACK_URL, origin) && !proxied));
    /* A client that is not known may heed no proxy. But where one would see its key in clear text,
     * the choice has to be the client's own. */
    return choice->upstream || !(kept || (proxied && traffic == TRAFFIC_HTTP));
}

static gboolean add_endpoint(Routing *routing, const Choice *choice, cJSON *route, GError **error)
{
    const char *own_path = NULL;
    const char *given_path = NULL;
    g_autofree char *own = routing_split_url(json_text(route, "endpoint"), &own_path);
    g_autofree char *given = routing_split_url(choice->upstream, &given_path);
    const char *origin = given ? given : own;
    if (!origin)
        return TRUE;
    const char *held = find_held_variable(route, choice->settings);
    if (given && held)
        return error_set(error, ERROR_INPUT, "--upstream cannot be used: %s is set in %s", held,
                         settings_find_override(choice->settings, held)->place);
    g_autofree char *path =
        given ? fit_path(given_path, own_path, json_text(route, "path")) : g_strdup(own_path);
    gboolean replaced = should_replace(routing, choice, route, origin);
    if (replaced && !routing->upstream)
        routing->upstream = g_strdup(origin);
    /* The scheme stays: Codex, for one, asks only an https endpoint for its models. */
    gboolean secure =
        replaced && !routing->needs.unknown_client && network_traffic_of(origin) == TRAFFIC_HTTPS;
    routing->needs.secure_base |= secure;
    const char *recorder = secure ? "https://{{gatepost_address}}" : PROXY_VARIABLES_RECORDER;
    if (!replaced)
        add_host(routing, origin);
    if (replaced || given) {
        g_autofree char *base = g_strconcat(replaced ? recorder : origin, path, NULL);
        json_set_text(route, "base_url", base);
    }
    cJSON_AddItemToArray(routing->routes, json_copy(route));
    return TRUE;
}

static void add_hosts(Routing *routing, const cJSON *route)
{
    JSON_EACH (lines, json_member(route, "hosts")) {
        g_auto(GStrv) hosts = g_strsplit(lines->valuestring, "\n", -1);
        for (char **host = hosts; *host; host++)
            add_host(routing, *host);
    }
    if (!json_member(route, "endpoint"))
        cJSON_AddItemToArray(routing->routes, json_copy(route));
}

static Routing *choose(const Choice *choice, GError **error)
{
    const cJSON *values = choice->settings->values;
    g_autoptr(Routing) routing = g_new0(Routing, 1);
    routing->rule_texts = g_string_chunk_new(0);
    routing->routes = cJSON_CreateArray();
    routing->needs.hosts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(routing->needs.hosts, NULL);
    routing->rules =
        network_rules_read(json_member(choice->section, "network"), routing->rule_texts);
    routing->needs.unknown_client = !json_member(choice->section, "network");
    routing->network = network_new(&routing->rules, choice->settings->env);
    JSON_EACH (written, json_member(choice->section, "routes")) {
        g_autoptr(cJSON) route = template_expand_tree(written, values);
        if (!settings_allow(written, NULL, values))
            continue;
        if (json_member(route, "endpoint") && !add_endpoint(routing, choice, route, error))
            return NULL;
        if (!choice->upstream)
            add_hosts(routing, route);
    }
    if (!routing->upstream && !routing->needs.secure && !routing->needs.plain) {
        g_autofree char *hints = routing_explain(routing, choice->section, values);
        error_set(error, ERROR_INPUT, "%s%s",
                  choice->upstream
                      ? "the harness cannot be pointed at --upstream as it is set up."
                      : "cannot tell where the harness's model is; give its URL with --upstream.",
                  hints);
        return NULL;
    }
    routing->proxy_env =
        proxy_variables_plan(choice->settings, &routing->rules, &routing->needs, error);
    routing->forwards = routing->needs.secure_base;
    JSON_EACH (variable, routing->proxy_env)
        routing->forwards |= strcmp(variable->valuestring, PROXY_VARIABLES_RECORDER) == 0;
    return routing->proxy_env ? g_steal_pointer(&routing) : NULL;
}

Routing *routing_new(const cJSON *section, const Settings *settings, const char *upstream,
                     GError **error)
{
    if (upstream && !pattern_match("(?i)\\Ahttps?://[^/?#\\s]", upstream)) {
        error_set(error, ERROR_INPUT, "--upstream needs an http:// or https:// URL, not \"%s\"",
                  upstream);
        return NULL;
    }
    Routing *routing = choose(&(Choice){section, settings, upstream, TRUE}, NULL);
    return routing ? routing : choose(&(Choice){section, settings, upstream, FALSE}, error);
}

void routing_free(Routing *routing)
{
    if (!routing)
        return;
    network_unref(routing->network);
    g_free(routing->upstream);
    g_ptr_array_unref(routing->needs.hosts);
    g_string_chunk_free(routing->rule_texts);
    cJSON_Delete(routing->routes);
    cJSON_Delete(routing->proxy_env);
    g_free(routing);
}

gboolean routing_apply(const Routing *routing, Invocation *invocation, const cJSON *values,
                       const char *certificate, GError **error)
{
    if ((routing->needs.secure || routing->needs.secure_base) &&
        !proxy_variables_trust(invocation, &routing->rules, certificate, error))
        return FALSE;
    JSON_EACH (variable, routing->proxy_env) {
        g_autofree char *value = template_expand(variable->valuestring, values);
        invocation_set(invocation, variable->string, value);
    }
    g_autoptr(cJSON) known = json_copy(values);
    json_set_text(known, "gatepost_address", json_text(values, "gatepost_url") + strlen("http://"));
    JSON_EACH (route, routing->routes) {
        const char *base = json_text(route, "base_url");
        if (!base && json_member(route, "endpoint"))
            continue;
        g_autofree char *base_url = template_expand(base ? base : "", known);
        json_set_text(known, "base_url", base_url);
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
    JSON_EACH (hint, json_member(section, "hints")) {
        g_autofree char *words = template_expand(json_text(hint, "say"), values);
        if (settings_allow(hint, NULL, values))
            g_string_append_printf(text, "\n%s", words);
    }
    return g_string_free(text, FALSE);
}
