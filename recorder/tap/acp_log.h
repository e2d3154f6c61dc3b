/* Turns the messages of the Agent Client Protocol into events and testimony. The editor is the
 * client, and the agent is the server. */
#pragma once

#include "recorder/tap/sink.h"
#include "wire/jsonrpc.h"

typedef struct AcpLog AcpLog;

/* `*start` is replaced as the handshake shows more (`harness`, `version`, `workspace`), and stays
 * the caller's to free. If the recording has the model's own traffic, `alone` is FALSE, and prompts
 * and turns are left to that. `sink` is borrowed. */
AcpLog *acp_log_new(TapSink *sink, Event **start, gboolean alone);

void acp_log_message(AcpLog *log, JsonRpcPeer sender, const cJSON *message);

/* Reports what was still under way, and frees the log. */
void acp_log_finish(AcpLog *log);
