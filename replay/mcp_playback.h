/* Sends the recorded replies of MCP servers. They take the ids of the live requests, and where a
 * server asked a question, what followed waits for the client's answer. */
#pragma once

#include "replay/exchange_kind.h"
#include "replay/playback.h"

typedef struct McpPlayback McpPlayback;

/* With `live_sessions`, real servers gave the client its sessions, so no recorded one is named. */
McpPlayback *mcp_playback_new(gboolean live_sessions);
/* Close the server first. */
void mcp_playback_free(McpPlayback *playback);

/* Both return what a backend's `open` must. `recorded_request` is the body that `exchange`
 * answered. */
HttpCall *mcp_playback_answer(McpPlayback *playback, const RecordedExchange *exchange,
                              GBytes *recorded_request, const LiveRequest *live, HttpReply *reply);
/* For EXCHANGE_MCP_UPKEEP that the trace lacks. */
HttpCall *mcp_playback_improvise(const LiveRequest *live, HttpReply *reply);

/* Lets the reply go on that waits for this EXCHANGE_MCP_ANSWER. FALSE if none does. */
gboolean mcp_playback_note_answer(McpPlayback *playback, const LiveRequest *live);
