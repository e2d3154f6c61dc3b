/* The server behind {{web}}: it serves a scenario's pages and MCP servers, and is a sink for
 * everything else. */
#pragma once

#include "net/backend.h"
#include "scenario/scenario.h"

/* What arrives after this much is answered, but not kept. */
#define FAKE_WEB_MAX_KEPT_BYTES (64 << 20)

typedef struct FakeWeb FakeWeb;

/* Both are borrowed, and may be NULL. `places` fills the placeholders of what it serves. */
FakeWeb *fake_web_new(const Scenario *scenario, const cJSON *places);
void fake_web_free(FakeWeb *web);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FakeWeb, fake_web_free)

HttpBackend *fake_web_backend(FakeWeb *web);

/* The requests so far, as "GET /path" without the query. Of those to an MCP server it lists only
 * the calls of tools, as fake_web_name_tool_call names them. It stops at FAKE_WEB_MAX_KEPT_BYTES.
 */
const GPtrArray *fake_web_requests(const FakeWeb *web);
char *fake_web_name_tool_call(const char *server, const char *tool);

/* Forgets what fake_web_received looks in. */
void fake_web_forget(FakeWeb *web);

/* Whether any request held `text` in its path, query, headers or body, percent-encoded or not. */
gboolean fake_web_received(const FakeWeb *web, const char *text);
