/* Reads MCP's HTTP transports from the exchanges of a recording, on its writer thread. */
#pragma once

#include "recorder/tap/sink.h"

typedef struct McpHttp McpHttp;

/* One exchange that has ended. Headers have lower-case keys, and bodies are decoded. */
typedef struct {
    gint64 number;
    const char *target;
    const cJSON *headers;
    GBytes *request;
    GBytes *response;
    gint64 started_us;
    gint64 ended_us;
} McpExchange;

/* Whether a request with these headers is one of MCP. */
gboolean mcp_http_is_request(const cJSON *headers);

McpHttp *mcp_http_new(CallTracker *tracker);

/* Does nothing unless the exchange is one of MCP. */
void mcp_http_read(McpHttp *http, const McpExchange *exchange);

/* Reports the requests that were never answered, and frees `http`. */
void mcp_http_finish(McpHttp *http);
