#include "wire/mcp.h"

#include "base/json_equal.h"

#define RESERVED "io.modelcontextprotocol/"

static const cJSON *meta(const cJSON *object, const char *key)
{
    return json_member(json_member(object, "_meta"), key);
}

const char *mcp_protocol_version(const cJSON *params, const cJSON *result)
{
    const char *version = cJSON_GetStringValue(meta(params, RESERVED "protocolVersion"));
    return version ? version : json_text(result, "protocolVersion");
}

const char *mcp_server_name(const cJSON *result)
{
    const char *name = json_text(meta(result, RESERVED "serverInfo"), "name");
    return name ? name : json_text(result, "serverInfo.name");
}

/* The protocol has no key for it, so clients use their own, under a prefix of their own or none. */
const char *mcp_call_id(const cJSON *params)
{
    JSON_EACH (entry, json_member(params, "_meta")) {
        if (g_str_has_suffix(entry->string ? entry->string : "", "toolUseId") ||
            g_strcmp0(entry->string, "callId") == 0)
            return cJSON_GetStringValue(entry);
    }
    return NULL;
}

gboolean mcp_needs_input(const cJSON *result)
{
    return json_is(result, "resultType", "input_required");
}

static gboolean same_member(const cJSON *left, const cJSON *right, const char *key)
{
    const cJSON *first = json_member(left, key);
    const cJSON *second = json_member(right, key);
    return first && second ? json_equal(first, second) : first == second;
}

gboolean mcp_continues(const cJSON *params, const cJSON *earlier, const cJSON *result)
{
    return (json_member(params, "inputResponses") || json_member(params, "requestState")) &&
           g_strcmp0(json_text(params, "requestState"), json_text(result, "requestState")) == 0 &&
           same_member(params, earlier, "name") && same_member(params, earlier, "uri") &&
           same_member(params, earlier, "arguments");
}

static void append_block(GString *out, const cJSON *block)
{
    static const char *const places[] = {"text", "resource.text", "uri"};
    if (out->len > 0)
        g_string_append_c(out, '\n');
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (json_text(block, places[i])) {
            g_string_append(out, json_text(block, places[i]));
            return;
        }
    }
    if (json_text(block, "type"))
        g_string_append_printf(out, "[%s]", json_text(block, "type"));
}

char *mcp_content_text(const cJSON *content)
{
    GString *out = g_string_new(cJSON_GetStringValue(content));
    if (cJSON_IsObject(content))
        append_block(out, content);
    JSON_EACH (block, cJSON_IsArray(content) ? content : NULL)
        append_block(out, block);
    return g_string_free(out, FALSE);
}
