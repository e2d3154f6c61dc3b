#include "recorder/record/proxy_variables.h"

#include "base/error.h"
#include "base/text.h"
#include "net/server.h"
#include "net/trust.h"
#include "policy/glob.h"

#define PROXY_NAMES "http_proxy HTTP_PROXY https_proxy HTTPS_PROXY all_proxy ALL_PROXY"
#define RECORDER_HOST "127.0.0.1"
/* Node.js adds this file to its own authorities. Every other variable replaces them. */
#define ADDED_AUTHORITIES "NODE_EXTRA_CA_CERTS"

typedef struct {
    const Settings *settings;
    const NetworkRules *rules;
    const char *const *hosts;
    gboolean sealed; /* every host counts as one of them */
    GStrv env;       /* as the harness will have it */
    cJSON *changes;  /* what that takes */
} Plan;

static GStrv list_names(const char *list)
{
    return g_strsplit_set(list, " |", -1);
}

gboolean proxy_variables_any_set(char **env)
{
    g_autofree char *name = network_find_variable(&network_usual_rules, PROXY_NAMES, env);
    return name != NULL;
}

static void change(Plan *plan, const char *name, const char *value)
{
    json_set_text(plan->changes, name, value);
    plan->env = g_environ_setenv(plan->env, name, value, TRUE);
}

static gboolean fail_overridden(const Settings *settings, const char *name, GError **error)
{
    return error_set(error, ERROR_INPUT,
                     "cannot record this run without changing it: %s is set in %s, which outranks "
                     "whatever Gatepost gives the harness. It can be recorded if the variable is "
                     "set in your shell instead.",
                     name, settings_find_override(settings, name)->about);
}

/* Makes the change if `name` would then be the variable of `list` that counts. */
static gboolean try_proxy_variable(Plan *plan, const char *list, const char *name)
{
    if (!name || !settings_can_change(plan->settings, name))
        return FALSE;
    g_auto(GStrv) env =
        g_environ_setenv(g_strdupv(plan->env), name, PROXY_VARIABLES_RECORDER, TRUE);
    g_autofree char *winner = network_find_variable(plan->rules, list, env);
    if (g_strcmp0(winner, name) != 0)
        return FALSE;
    change(plan, name, PROXY_VARIABLES_RECORDER);
    return TRUE;
}

/* The best variable is the one that counts now: whoever reads it goes on to the same proxy. Next
 * come the profile's choice and the usual one in capitals, which a server's policy can outrank. */
static gboolean redirect_proxy(Plan *plan, Traffic traffic, GError **error)
{
    const char *list = plan->rules->proxy[traffic];
    g_autofree char *current = network_find_variable(plan->rules, list, plan->env);
    if (try_proxy_variable(plan, list, current) ||
        (!proxy_variables_any_set(plan->settings->env) &&
         try_proxy_variable(plan, list, plan->rules->first_choice)) ||
        try_proxy_variable(plan, list, traffic == TRAFFIC_HTTP ? "HTTP_PROXY" : "HTTPS_PROXY"))
        return TRUE;
    g_auto(GStrv) names = list_names(list);
    for (char **name = names; *name; name++) {
        if (try_proxy_variable(plan, list, *name))
            return TRUE;
    }
    return fail_overridden(plan->settings, current ? current : *names, error);
}

/* Whether the harness would read the entry as covering one of the hosts. */
static gboolean hides_host(const Plan *plan, const char *entry)
{
    if (plan->sealed)
        return TRUE;
    g_autofree char *named = http_host_of(entry);
    for (const char *const *written = plan->hosts; *written; written++) {
        g_autofree char *pattern = http_host_of(*written);
        g_autofree char *host = g_strdelimit(g_strdup(pattern), "*", 'x');
        if (**written != '!' &&
            no_proxy_entry_covers(entry, plan->rules->no_proxy_forms, host, http_port_of(*written)))
            return TRUE;
        if (strchr(pattern, '*') && g_pattern_match_simple(pattern, named))
            return TRUE;
    }
    return FALSE;
}

/* The entries that hide a recorded host go, and the recorder applies them in the harness's place.
 * The `additions` that hide none are appended. */
static char *edit_no_proxy(const Plan *plan, const char *list, const char *const *additions)
{
    NoProxyForms forms = plan->rules->no_proxy_forms;
    g_auto(GStrv) entries = no_proxy_split(list, forms);
    GString *edited = g_string_new(NULL);
    for (char **entry = entries; *entry; entry++) {
        if (!hides_host(plan, *entry))
            g_string_append_printf(edited, "%s%s", edited->len ? "," : "", *entry);
    }
    for (; *additions; additions++) {
        if (!hides_host(plan, *additions) && !no_proxy_covers(edited->str, forms, *additions, 1))
            g_string_append_printf(edited, "%s%s", edited->len ? "," : "", *additions);
    }
    return g_string_free(edited, FALSE);
}

static gboolean list_hides_host(const Plan *plan, const char *list)
{
    g_auto(GStrv) entries = no_proxy_split(list, plan->rules->no_proxy_forms);
    for (char **entry = entries; *entry; entry++) {
        if (hides_host(plan, *entry))
            return TRUE;
    }
    return FALSE;
}

/* Leaves no way to the user's proxy but through the recorder. */
static gboolean redirect_every_proxy(Plan *plan, GError **error)
{
    g_auto(GStrv) names = list_names(PROXY_NAMES);
    for (char **name = names; *name; name++) {
        const char *value = g_environ_getenv(plan->env, *name);
        if (!value || !*value)
            continue;
        if (!settings_can_change(plan->settings, *name))
            return fail_overridden(plan->settings, *name, error);
        change(plan, *name, PROXY_VARIABLES_RECORDER);
    }
    return TRUE;
}

/* The user's proxy could not reach the recorder on loopback. Where they have none, the rest of
 * loopback has no need to pass through the recorder either. */
static gboolean change_no_proxy(Plan *plan, GError **error)
{
    static const char *const loopback[] = {"localhost", RECORDER_HOST, NULL};
    const char *const *additions = loopback + proxy_variables_any_set(plan->settings->env);
    const char *list = plan->rules->no_proxy;
    g_autofree char *current = network_find_variable(plan->rules, list, plan->env);
    g_autofree char *old = current ? g_strdup(g_environ_getenv(plan->env, current)) : NULL;
    g_auto(GStrv) names = list_names(list);
    for (char **name = names; *name; name++) {
        /* What a dropped entry kept from the user's proxy must come to the recorder instead. */
        if (list_hides_host(plan, g_environ_getenv(plan->env, *name)) &&
            !redirect_every_proxy(plan, error))
            return FALSE;
        const char *own = g_environ_getenv(plan->env, *name);
        g_autofree char *edited = edit_no_proxy(plan, own && *own ? own : old, additions);
        if (settings_can_change(plan->settings, *name))
            change(plan, *name, edited);
    }
    g_autofree char *winner = network_find_variable(plan->rules, list, plan->env);
    return !winner || !list_hides_host(plan, g_environ_getenv(plan->env, winner)) ||
           fail_overridden(plan->settings, winner, error);
}

static gboolean check_authorities(const Plan *plan, GError **error)
{
    g_auto(GStrv) names = list_names(plan->rules->authorities);
    for (char **name = names; *name; name++) {
        if (settings_can_change(plan->settings, *name))
            return TRUE;
    }
    return fail_overridden(plan->settings, *names, error);
}

/* Where loopback cannot be exempted, the recorder must be the proxy on the way to itself. */
static gboolean reach_recorder(Plan *plan, Traffic traffic, GError **error)
{
    g_autoptr(Network) network = network_new(plan->rules, plan->env);
    gboolean goes_to_proxy =
        plan->rules->partial_no_proxy
            ? network->proxy[traffic] != NULL
            : *network_proxy_for(network, traffic, "http://" RECORDER_HOST ":1");
    return !goes_to_proxy || redirect_proxy(plan, traffic, error);
}

/* Programs differ in which spelling they read: curl takes `http_proxy` in lower case alone. */
static void offer_proxy(Plan *plan, const char *lower, const char *upper)
{
    if (settings_can_change(plan->settings, lower))
        change(plan, lower, PROXY_VARIABLES_RECORDER);
    if (settings_can_change(plan->settings, upper))
        change(plan, upper, PROXY_VARIABLES_RECORDER);
}

static gboolean plan_changes(Plan *plan, const ProxyNeeds *needs, GError **error)
{
    if (needs->secure &&
        !(redirect_proxy(plan, TRAFFIC_HTTPS, error) && redirect_proxy(plan, TRAFFIC_WSS, error)))
        return FALSE;
    if ((needs->secure || needs->secure_base) && !check_authorities(plan, error))
        return FALSE;
    if (needs->plain && !redirect_proxy(plan, TRAFFIC_HTTP, error))
        return FALSE;
    /* Nobody knows which of the variables such a client reads. */
    if (needs->unknown_client && (needs->secure || needs->plain) &&
        !redirect_every_proxy(plan, error))
        return FALSE;
    if ((needs->unknown_client || needs->sealed) && needs->secure)
        offer_proxy(plan, "https_proxy", "HTTPS_PROXY");
    if ((needs->unknown_client || needs->sealed) && needs->plain)
        offer_proxy(plan, "http_proxy", "HTTP_PROXY");
    if (proxy_variables_any_set(plan->env) && !change_no_proxy(plan, error))
        return FALSE;
    return reach_recorder(plan, TRAFFIC_HTTP, error) &&
           (!needs->secure_base || (reach_recorder(plan, TRAFFIC_HTTPS, error) &&
                                    reach_recorder(plan, TRAFFIC_WSS, error)));
}

cJSON *proxy_variables_plan(const Settings *settings, const NetworkRules *rules,
                            const ProxyNeeds *needs, GError **error)
{
    Plan plan = {settings,
                 rules,
                 (const char *const *)needs->hosts->pdata,
                 needs->sealed,
                 g_strdupv(settings->env),
                 cJSON_CreateObject()};
    if (!plan_changes(&plan, needs, error))
        g_clear_pointer(&plan.changes, cJSON_Delete);
    g_strfreev(plan.env);
    return plan.changes;
}

/* Each variable gets what it stood for, so that nothing comes to trust more than it did. */
static gboolean extend_authorities(Invocation *invocation, const char *name,
                                   const char *certificate, GError **error)
{
    char **env = invocation->settings->env;
    const char *file = g_environ_getenv(env, name);
    const char *folder = g_environ_getenv(env, "SSL_CERT_DIR");
    g_auto(GStrv) hashed = NULL;
    if ((!file || !*file) && strcmp(name, ADDED_AUTHORITIES) != 0) {
        file = g_environ_getenv(env, "SSL_CERT_FILE");
        file = file && *file ? file : network_system_authorities();
        hashed = folder && *folder ? glob_find(folder, "*.[0-9]") : NULL;
    }
    g_autofree char *first = trust_join(certificate, (const char *const[]){file, NULL});
    g_autofree char *text = trust_join(first, (const char *const *)hashed);
    const char *path = invocation_write(invocation, "authorities.pem", text, error);
    if (path)
        invocation_set(invocation, name, path);
    return path != NULL;
}

gboolean proxy_variables_trust(Invocation *invocation, const NetworkRules *rules,
                               const char *certificate, GError **error)
{
    g_autofree char *list =
        g_strjoin(" ", rules->authorities, network_usual_rules.authorities, NULL);
    g_auto(GStrv) names = list_names(list);
    for (int i = 0; names[i]; i++) {
        gboolean repeated = text_index((const char *const *)names, names[i]) < i;
        if (!repeated && settings_can_change(invocation->settings, names[i]) &&
            !extend_authorities(invocation, names[i], certificate, error))
            return FALSE;
    }
    return TRUE;
}
