/* The fake MCP server, over Streamable HTTP. It keeps no session, and answers each request in the
 * revision that it was asked in: those of 2025, or 2026-07-28. */
#pragma once

#include "net/backend.h"

#define FAKE_MCP_PATH "/mcp/"
#define FAKE_MCP_RESULT "Done."

/* Answers one request. `tools` has a scenario's declarations by name. Returns NULL, as `open` does.
 */
HttpCall *fake_mcp_serve(const cJSON *tools, const HttpRequest *request, HttpReply *reply);
