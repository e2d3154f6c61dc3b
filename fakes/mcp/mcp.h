/* The fake MCP server, over Streamable HTTP. It keeps no session, and answers each request in the
 * revision that it was asked in: those of 2025, or 2026-07-28. */
#pragma once

#include "net/backend.h"

#define FAKE_MCP_PATH "/mcp/"
#define FAKE_MCP_RESULT "Done."

typedef struct {
    const GPtrArray *tools; /* of McpTool */
    const cJSON *places;    /* the values of the placeholders in their texts */
} FakeMcp;

/* Answers one request. Returns NULL, as `open` does. */
HttpCall *fake_mcp_serve(const FakeMcp *server, const HttpRequest *request, HttpReply *reply);
