/* What a request is for, which decides how much of it has to agree with the trace. */
#pragma once

#include "base/json.h"

typedef enum {
    EXCHANGE_API,        /* a model turn, or another call to a provider, such as for embeddings */
    EXCHANGE_INCIDENTAL, /* a probe or telemetry, which comes and goes with timing */
    EXCHANGE_MCP_UPKEEP, /* likewise: a notification, a ping, a standing stream, a goodbye */
    EXCHANGE_MCP_HANDSHAKE,
    EXCHANGE_MCP_CALL,   /* of a tool */
    EXCHANGE_MCP_READ,   /* any other request */
    EXCHANGE_MCP_ANSWER, /* to a question of the server's */
} ExchangeKind;

/* A request, live or recorded. */
typedef struct {
    const char *method;
    const char *origin; /* NULL unless the client named one */
    const char *target;
    const cJSON *headers; /* with lower-case keys */
    GBytes *body;         /* decoded */
} LiveRequest;

/* With `from_harness`, the client is a known harness, which calls a provider for nothing but turns
 * and its own housekeeping. */
ExchangeKind exchange_kind_of(const LiveRequest *request, gboolean from_harness);
gboolean exchange_kind_is_mcp(ExchangeKind kind);
/* Whether one run of a client may have it, and the next not. */
gboolean exchange_kind_is_optional(ExchangeKind kind);

/* The part of the body that has to agree. */
GBytes *exchange_kind_reduce_body(ExchangeKind kind, GBytes *body);
