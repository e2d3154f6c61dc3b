/* JSON-RPC 2.0 messages, as MCP and ACP send them. */
#pragma once

#include "base/json.h"

typedef enum {
    JSONRPC_NONE, /* not a message */
    JSONRPC_REQUEST,
    JSONRPC_NOTIFICATION,
    JSONRPC_RESPONSE,
} JsonRpcKind;

/* Both ends send requests, and each numbers its own. */
typedef enum {
    JSONRPC_CLIENT,
    JSONRPC_SERVER,
} JsonRpcPeer;

JsonRpcPeer jsonrpc_other_peer(JsonRpcPeer peer);

JsonRpcKind jsonrpc_kind(const cJSON *message);

/* An array of the messages in `text`, which is one message or a batch. NULL if it is neither. */
cJSON *jsonrpc_parse(const char *text, size_t len);

/* A name for the request `id` of `sender`, unique within `channel`. 1 and "1" are different ids. */
char *jsonrpc_key(const char *channel, JsonRpcPeer sender, const cJSON *id);
