/* The parts of a Model Context Protocol message, in the 2025 revisions (a handshake, then plain
 * requests) and in 2026-07-28 (each message describes its sender in `_meta`). Strings are borrowed
 * from the arguments, and NULL if they are not there. */
#pragma once

#include "base/json.h"

/* The revision that a request's `params` or the result of `initialize` name. */
const char *mcp_protocol_version(const cJSON *params, const cJSON *result);
const char *mcp_server_name(const cJSON *result);

/* The id that the model gave the call, which some clients pass on. */
const char *mcp_call_id(const cJSON *params);

/* Whether the result is no answer yet: the client must gather input and repeat its request. */
gboolean mcp_needs_input(const cJSON *result);
/* Whether `params` repeats the request `earlier` with the input that `result` asked for. */
gboolean mcp_continues(const cJSON *params, const cJSON *earlier, const cJSON *result);

/* One content block or a list of them as text, a block a line. ACP uses the same blocks. One that
 * has no text shows as its type: "[image]". Never NULL; free with g_free. */
char *mcp_content_text(const cJSON *content);
