/* Cuts the messages of one WebSocket into exchanges, so that each response is written and freed as
 * it ends. Such an exchange has the status 101; its request is one message from the client, and its
 * response is the messages from the server, each with a newline. Runs on the writer thread. */
#pragma once

#include "recorder/exchange.h"

typedef struct SocketLog SocketLog;

SocketLog *socket_log_new(RecorderState *state, HttpRequest *upgrade);
void socket_log_add_sent(SocketLog *log, GBytes *message);
void socket_log_add_received(SocketLog *log, GBytes *message);
/* Writes an unfinished exchange, with `failure` (which may be NULL), and frees the log. */
void socket_log_close(SocketLog *log, const char *failure);
