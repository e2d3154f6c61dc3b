#include "replay/request_details.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "wire/codec.h"

static const char *const not_settings[] = {
    /* These are compared in other ways. */
    "model", "stream", "system", "instructions", "systemInstruction", "system_instruction",
    "previous_response_id", "type", "generate", "request",
    /* These tell of the user, the session, the machine and the cache. */
    "metadata", "client_metadata", "labels", "user", "safety_identifier", "project", "session_id",
    "user_prompt_id", "prompt_cache_key", "promptCacheKey", "cache_control", "safeguards", NULL};

static void add_line(GPtrArray *lines, Mask *mask, const char *name, const cJSON *value)
{
    g_autofree char *text = json_print(value);
    g_autofree char *label = g_strdelimit(g_strdup(name), "\t\n", ' ');
    g_ptr_array_add(lines, g_strconcat(label, "\t", mask_exact_json(mask, text), NULL));
}

/* A parsed number may have its spelling in `valuestring`. */
static gboolean prints_alike(const cJSON *left, const cJSON *right)
{
    if (!left || !right || left->type != right->type || left->valuedouble != right->valuedouble ||
        g_strcmp0(left->valuestring, right->valuestring) != 0)
        return FALSE;
    for (left = left->child, right = right->child; left && right;
         left = left->next, right = right->next) {
        if (g_strcmp0(left->string, right->string) != 0 || !prints_alike(left, right))
            return FALSE;
    }
    return left == right;
}

static gboolean offers_the_same(const WireRequest *request, const cJSON *tools)
{
    const cJSON *known = json_first(tools);
    ARRAY_EACH (const WireTool, tool, request->tools) {
        if (!known || strcmp(known->string, tool->name) != 0 ||
            !prints_alike(known, tool->definition))
            return FALSE;
        known = known->next;
    }
    return tools && !known;
}

const char *request_details_schemas(Mask *mask, const WireRequest *request, LastSchemas *last)
{
    if (offers_the_same(request, last->tools))
        return last->text;
    cJSON_Delete(last->tools);
    last->tools = cJSON_CreateObject();
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const WireTool, tool, request->tools) {
        cJSON_AddItemToObject(last->tools, tool->name, json_copy(tool->definition));
        g_autoptr(cJSON) unmarked =
            json_member(tool->definition, "cache_control") ? json_copy(tool->definition) : NULL;
        cJSON_DeleteItemFromObjectCaseSensitive(unmarked, "cache_control");
        add_line(lines, mask, tool->name, unmarked ? unmarked : tool->definition);
    }
    return last->text = mask_join_lines(mask, lines);
}

/* Gemini's own tools, such as its search, have no names, so they count among the settings. */
static void add_settings(GPtrArray *lines, Mask *mask, WireApi api, const cJSON *body)
{
    JSON_EACH (member, cJSON_IsObject(body) ? body : NULL) {
        if (text_index(not_settings, member->string) < 0 &&
            strcmp(member->string, wire_conversation_key(api)) != 0 &&
            (api == WIRE_API_GEMINI || strcmp(member->string, "tools") != 0))
            add_line(lines, mask, member->string, member);
    }
}

const char *request_details_settings(Mask *mask, const WireRequest *request)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    add_settings(lines, mask, request->api, request->json);
    /* Google's Code Assist wraps a request. */
    add_settings(lines, mask, request->api, json_member(request->json, "request"));
    return mask_join_lines(mask, lines);
}
