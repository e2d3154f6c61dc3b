#include "replay/recorded_client.h"

#include "base/array.h"
#include "base/pattern.h"

#define PLACEHOLDER_KEY "gatepost-replay-needs-no-key"

static const struct {
    const char *variable;
    const char *header;
    const char *url; /* a pattern for the origin, if there is one, and the path */
} keys[] = {
    {"ANTHROPIC_API_KEY", "x-api-key", "/messages\\b"},
    {"ANTHROPIC_AUTH_TOKEN", "authorization", "/messages\\b"},
    {"OPENAI_API_KEY", "authorization", "/(responses|chat/completions|embeddings)\\b"},
    {"AZURE_OPENAI_API_KEY", "api-key", "/(responses|chat/completions|embeddings)\\b"},
    {"GEMINI_API_KEY", "x-goog-api-key", "/models/"},
    {"OPENROUTER_API_KEY", "authorization", "//openrouter\\.ai\\b"},
    {"DEEPSEEK_API_KEY", "authorization", "//api\\.deepseek\\.com\\b"},
    {"GROQ_API_KEY", "authorization", "//api\\.groq\\.com\\b"},
    {"MISTRAL_API_KEY", "authorization", "//api\\.mistral\\.ai\\b"},
    {"XAI_API_KEY", "authorization", "//api\\.x\\.ai\\b"},
};

static void add_origin(GPtrArray *origins, const char *url)
{
    g_autofree char *origin = pattern_capture("\\A(https?://[\\w.:\\[\\]-]+)(/|\\z)", url);
    if (origin)
        array_add_text_once(origins, origin);
}

GStrv recorded_client_origins(const Recording *recording)
{
    GPtrArray *origins = g_ptr_array_new();
    gboolean by_proxy = g_strcmp0(recording->command_start->frontend, "proxy") == 0;
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        const EventHttp *http = &exchange->event->http;
        add_origin(origins, recording_server(recording, exchange));
        g_autofree char *proxy =
            g_strconcat("http://", json_text(http->request_headers, "host"), NULL);
        if (by_proxy && !http->origin)
            add_origin(origins, proxy);
    }
    g_ptr_array_add(origins, NULL);
    return (GStrv)g_ptr_array_free(origins, FALSE);
}

const char *recorded_client_variable(WireApi api)
{
    static const char *const variables[] = {
        [WIRE_API_MESSAGES] = "ANTHROPIC_BASE_URL",
        [WIRE_API_RESPONSES] = "OPENAI_BASE_URL",
        [WIRE_API_CHAT] = "OPENAI_BASE_URL",
        [WIRE_API_GEMINI] = "GOOGLE_GEMINI_BASE_URL",
    };
    return variables[api];
}

GStrv recorded_client_kept_variables(const Recording *recording)
{
    g_autoptr(GHashTable) replaced = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        if (exchange->api != WIRE_API_NONE && !exchange->event->http.origin)
            g_hash_table_add(replaced, (char *)recorded_client_variable(exchange->api));
    }
    GPtrArray *kept = g_ptr_array_new();
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        const char *variable = recorded_client_variable(exchange->api);
        if (variable && !g_hash_table_contains(replaced, variable))
            array_add_text_once(kept, variable);
    }
    g_ptr_array_add(kept, NULL);
    return (GStrv)g_ptr_array_free(kept, kept->len == 1);
}

char *recorded_client_base_path(const Recording *recording)
{
    const char *path = NULL;
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        gboolean own_host = exchange->event->http.origin != NULL;
        /* A harness finds its providers by its own settings, once it has several. */
        if (exchange->api != WIRE_API_NONE && own_host && recording->command_start->harness)
            return NULL;
        if (exchange->api != WIRE_API_NONE && !own_host && !path)
            path = exchange->path;
    }
    if (!path)
        return NULL;
    char *base = pattern_capture(
        "\\A((?:/[\\w.~-]+)*?)/(messages|responses|chat/completions|models?/|projects/)", path);
    return base ? base : g_strdup("");
}

static void set_key(const char *variable, gboolean replace)
{
    const char *own = g_getenv(variable);
    if (replace || !own || !*own)
        g_setenv(variable, PLACEHOLDER_KEY, TRUE);
}

void recorded_client_set_keys(const Recording *recording, const char *home, gboolean replace)
{
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        const EventHttp *http = &exchange->event->http;
        /* A subscription's login is kept in the home, and decides such things as the model. */
        if (pattern_match("\\boauth-", json_text(http->request_headers, "anthropic-beta"))) {
            if (g_strcmp0(recording->start->home, home) != 0)
                set_key("CLAUDE_CODE_OAUTH_TOKEN", replace);
            continue;
        }
        g_autofree char *url = g_strconcat(http->origin ? http->origin : "", http->path, NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            if (json_member(http->request_headers, keys[i].header) &&
                pattern_match(keys[i].url, url))
                set_key(keys[i].variable, replace);
        }
    }
}
