#include "wire/jsonrpc.h"

JsonRpcPeer jsonrpc_other_peer(JsonRpcPeer peer)
{
    return peer == JSONRPC_CLIENT ? JSONRPC_SERVER : JSONRPC_CLIENT;
}

JsonRpcKind jsonrpc_kind(const cJSON *message)
{
    const cJSON *id = json_member(message, "id");
    if (json_text(message, "method"))
        return id && !cJSON_IsNull(id) ? JSONRPC_REQUEST : JSONRPC_NOTIFICATION;
    if (id && (json_member(message, "result") || json_member(message, "error")))
        return JSONRPC_RESPONSE;
    return JSONRPC_NONE;
}

cJSON *jsonrpc_parse(const char *text, size_t len)
{
    g_autoptr(cJSON) messages = json_parse(text, len);
    if (cJSON_IsObject(messages)) {
        cJSON *only = messages;
        messages = cJSON_CreateArray();
        cJSON_AddItemToArray(messages, only);
    }
    JSON_EACH (message, messages) {
        if (jsonrpc_kind(message) == JSONRPC_NONE)
            return NULL;
    }
    return json_first(messages) ? g_steal_pointer(&messages) : NULL;
}

char *jsonrpc_key(const char *channel, JsonRpcPeer sender, const cJSON *id)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%s\n%d", channel, (int)sender);
    if (id)
        json_append(key, id);
    return g_string_free(key, FALSE);
}
