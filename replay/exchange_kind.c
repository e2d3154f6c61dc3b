#include "replay/exchange_kind.h"

#include <string.h>

#include "base/pattern.h"
#include "base/text.h"
#include "recorder/tap/mcp_http.h"
#include "wire/jsonrpc.h"
#include "wire/turn.h"

/* Where the two vendors' agent SDKs send traces and metrics, and ask for feature flags. */
#define TELEMETRY_PATH                                                                             \
    "\\A/v1/traces/ingest\\z|\\A/api/(event_logging|eval|eval-authed|claude_code|claude_cli)/"

static ExchangeKind kind_of_message(const cJSON *message)
{
    static const char *const handshakes[] = {"initialize", "server/discover", NULL};
    static const char *const upkeep[] = {"ping", "subscriptions/listen", NULL};
    const char *method = json_text(message, "method");
    switch (jsonrpc_kind(message)) {
    case JSONRPC_NONE:
        return EXCHANGE_API;
    case JSONRPC_NOTIFICATION:
        return EXCHANGE_MCP_UPKEEP;
    case JSONRPC_RESPONSE:
        return EXCHANGE_MCP_ANSWER;
    case JSONRPC_REQUEST:
        break;
    }
    if (text_index(handshakes, method) >= 0)
        return EXCHANGE_MCP_HANDSHAKE;
    if (text_index(upkeep, method) >= 0)
        return EXCHANGE_MCP_UPKEEP;
    return g_strcmp0(method, "tools/call") == 0 ? EXCHANGE_MCP_CALL : EXCHANGE_MCP_READ;
}

ExchangeKind exchange_kind_of(const LiveRequest *request, gboolean from_harness)
{
    gboolean probe = strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
    if (!probe && wire_api_for_target(request->target) != WIRE_API_NONE)
        return EXCHANGE_API;
    if (mcp_http_is_request(request->headers)) {
        g_autoptr(cJSON) message = json_parse_bytes(request->body);
        return g_bytes_get_size(request->body) ? kind_of_message(message) : EXCHANGE_MCP_UPKEEP;
    }
    return probe || from_harness || pattern_match(TELEMETRY_PATH, request->target)
               ? EXCHANGE_INCIDENTAL
               : EXCHANGE_API;
}

gboolean exchange_kind_is_mcp(ExchangeKind kind)
{
    return kind != EXCHANGE_API && kind != EXCHANGE_INCIDENTAL;
}

gboolean exchange_kind_is_optional(ExchangeKind kind)
{
    return kind == EXCHANGE_INCIDENTAL || kind == EXCHANGE_MCP_UPKEEP;
}

/* A client numbers its requests as it likes, and tells of itself in `_meta` and the handshake. */
GBytes *exchange_kind_reduce_body(ExchangeKind kind, GBytes *body)
{
    if (kind == EXCHANGE_INCIDENTAL)
        return g_bytes_new(NULL, 0);
    g_autoptr(cJSON) message = exchange_kind_is_mcp(kind) ? json_parse_bytes(body) : NULL;
    if (!message)
        return g_bytes_ref(body);
    cJSON *params = json_member(message, "params");
    cJSON_DeleteItemFromObjectCaseSensitive(params, "_meta");
    cJSON_DeleteItemFromObjectCaseSensitive(message, "jsonrpc");
    if (kind != EXCHANGE_MCP_ANSWER)
        cJSON_DeleteItemFromObjectCaseSensitive(message, "id");
    if (kind == EXCHANGE_MCP_HANDSHAKE || !json_first(params))
        cJSON_DeleteItemFromObjectCaseSensitive(message, "params");
    char *text = json_print(message);
    return g_bytes_new_take(text, strlen(text));
}
