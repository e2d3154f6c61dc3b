#include "wire/conversation.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define MAX_UNKNOWN 16
#define MAX_TYPE_COLUMNS 80

WireMessage *conversation_add_message(WireRequest *request, const char *role)
{
    static const char *const system[] = {"system", "developer", NULL};
    static const char *const assistant[] = {"assistant", "model", NULL};
    WireMessage *message = wire_message_new(WIRE_ROLE_USER);
    if (text_index(system, role) >= 0)
        message->role = WIRE_ROLE_SYSTEM;
    else if (text_index(assistant, role) >= 0)
        message->role = WIRE_ROLE_ASSISTANT;
    g_ptr_array_add(request->messages, message);
    return message;
}

void conversation_add_tool(WireRequest *request, const char *name, const char *group,
                           const cJSON *definition)
{
    if (!name)
        return;
    WireTool *tool = g_new0(WireTool, 1);
    tool->name = g_strdup(name);
    tool->group = g_strdup(group);
    tool->freeform = json_is(definition, "type", "custom") && !json_get(definition, "input_schema");
    tool->definition = definition;
    g_ptr_array_add(request->tools, tool);
}

static void collect_texts(GPtrArray *texts, const cJSON *content)
{
    if (cJSON_IsString(content))
        g_ptr_array_add(texts, g_strdup(content->valuestring));
    JSON_EACH (block, content) {
        const char *text = json_text(block, cJSON_IsString(block) ? "" : "text");
        if (!text && json_is(block, "type", "tool_reference"))
            text = json_text(block, "tool_name");
        if (text && !json_true(block, "thought"))
            g_ptr_array_add(texts, g_strdup(text));
    }
}

void conversation_add_texts(WireMessage *message, const cJSON *content)
{
    collect_texts(message->texts, content);
}

void conversation_add_result(WireMessage *message, const char *call_id, char *text, Maybe error)
{
    g_ptr_array_add(message->results, wire_result_new(call_id, text, error));
}

char *conversation_text(const cJSON *content)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    collect_texts(texts, content);
    if (texts->len <= 1)
        return texts->len ? g_ptr_array_steal_index(texts, 0) : NULL;
    g_ptr_array_add(texts, NULL);
    return g_strjoinv("\n", (char **)texts->pdata);
}

char *conversation_arguments(const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        return g_strdup("{}");
    return cJSON_IsString(value) ? g_strdup(value->valuestring) : json_print(value);
}

static gboolean is_opaque(const cJSON *object, const cJSON *member)
{
    const char *key = member->string;
    const char *text = cJSON_GetStringValue(member);
    if (!key || !text)
        return FALSE;
    if (strcmp(key, "data") == 0)
        return json_is(object, "type", "base64") || json_member(object, "mime_type") ||
               json_member(object, "mimeType");
    return g_str_has_prefix(key, "encrypted_") || strcmp(key, "signature") == 0 ||
           (g_str_has_suffix(key, "url") && g_str_has_prefix(text, "data:"));
}

static void drop_opaque(cJSON *value)
{
    for (cJSON *child = json_first(value), *next; child; child = next) {
        next = child->next;
        if (is_opaque(value, child))
            cJSON_Delete(cJSON_DetachItemViaPointer(value, child));
        else
            drop_opaque(child);
    }
}

char *conversation_tool_output(const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        return NULL;
    gboolean only_text = cJSON_IsString(value) || cJSON_IsArray(value);
    JSON_EACH (block, value)
        only_text &= json_is(block, "type", "text");
    if (only_text)
        return conversation_text(value);
    g_autoptr(cJSON) readable = json_copy(value);
    drop_opaque(readable);
    return json_print(readable);
}

void conversation_note_unknown(GPtrArray *unknown, const char *what, const char *type)
{
    if (!type || unknown->len >= MAX_UNKNOWN)
        return;
    g_autofree char *line = text_line(type, MAX_TYPE_COLUMNS);
    g_autofree char *kind = g_strdup_printf("%s \"%s\"", what, line);
    array_add_text_once(unknown, kind);
}

/* A client that echoes arguments may reorder their keys and respell their numbers. */
static guint32 hash_value(const cJSON *value)
{
    guint32 hash = cJSON_IsString(value) ? g_str_hash(value->valuestring) : (guint32)value->type;
    if (cJSON_IsNumber(value))
        hash += value->valueint;
    JSON_EACH (child, value) {
        if (child->string)
            hash += (g_str_hash(child->string) | 1) * hash_value(child);
        else
            hash = hash * 31 + hash_value(child);
    }
    return hash * 2654435761U + (hash >> 15);
}

char *conversation_make_id(const WireCall *call, guint position)
{
    g_autoptr(cJSON) arguments = json_parse(call->arguments, strlen(call->arguments));
    guint32 hash = arguments ? hash_value(arguments) : g_str_hash(call->arguments);
    return g_strdup_printf("call-%u-%08x", position + 1, hash ^ g_str_hash(call->name));
}

typedef struct {
    const WireCall *call;
    guint position;
} Pending;

/* A result answers the call with its id or, failing that, the earliest call that has no id. */
static int find_pending(const GArray *pending, const char *call_id)
{
    int nameless = -1;
    for (guint i = 0; i < pending->len; i++) {
        const WireCall *call = g_array_index(pending, Pending, i).call;
        if (strcmp(call->id, call_id) == 0)
            return i;
        if (nameless < 0 && (call->id_made || !*call_id))
            nameless = i;
    }
    return nameless;
}

static void pair_result(WireResult *result, GArray *pending, gboolean ids_optional)
{
    int at = find_pending(pending, result->call_id);
    if (at < 0)
        return;
    Pending found = g_array_index(pending, Pending, at);
    g_array_remove_index(pending, at);
    g_free(result->call_id);
    result->call_id = g_strdup(found.call->id);
    if (ids_optional && !result->made_id)
        result->made_id = conversation_make_id(found.call, found.position);
}

void conversation_pair(WireRequest *request)
{
    gboolean ids_optional = request->api == WIRE_API_GEMINI || request->api == WIRE_API_CHAT;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    gboolean answered = FALSE;
    guint position = 0;
    ARRAY_EACH (WireMessage, message, request->messages) {
        /* A call that was passed over must not take the results of the next turn. */
        if (answered && message->calls->len) {
            g_array_set_size(pending, 0);
            answered = FALSE;
        }
        ARRAY_EACH (WireCall, call, message->calls) {
            call->name = call->name ? call->name : g_strdup("");
            if (!call->id || !*call->id) {
                call->id_made = TRUE;
                g_free(call->id);
                call->id = conversation_make_id(call, position);
            }
            g_array_append_val(pending, ((Pending){call, position++}));
        }
        ARRAY_EACH (WireResult, result, message->results)
            pair_result(result, pending, ids_optional);
        answered |= message->role == WIRE_ROLE_USER;
    }
}
