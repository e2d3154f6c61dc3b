/* Turns the messages of MCP into `mcp` events, one for each request with its answer, and into
 * `memory_write` events for the tools of memory servers. docs/taps.md lists the keys. */
#pragma once

#include "recorder/tap/sink.h"
#include "wire/jsonrpc.h"

typedef struct McpLog McpLog;

typedef struct {
    const char *server;  /* what to call the server until it gives its name */
    const char *channel; /* the scope of request ids: a session, or one HTTP exchange */
    const char *version; /* the revision, if the transport names it; may be NULL */
    JsonRpcPeer sender;
    gint64 time_us; /* 0 for an answer that came at no known time */
} McpOrigin;

/* `transport` is static, and `sink` is borrowed. */
McpLog *mcp_log_new(const char *transport, TapSink *sink);

void mcp_log_message(McpLog *log, const McpOrigin *origin, const cJSON *message);

/* Reports the requests that were never answered, and frees the log. */
void mcp_log_finish(McpLog *log);
