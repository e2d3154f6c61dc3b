/* Runs a command between our standard input and output, and shows a copy of each line that passes.
 * The bytes, standard error, the end of input, signals and the exit status all pass through. */
#pragma once

#include <uv.h>

#include "wire/jsonrpc.h"

/* The most that waits to be looked at. A longer line is passed on all the same. */
#define RELAY_MAX_BYTES (64 << 20)

typedef struct RelayWatcher RelayWatcher;
struct RelayWatcher {
    /* On the loop's thread, in the order of passing; a slow watcher delays nothing. The command is
     * the server. `text` is NULL for a line that was not kept. */
    void (*line)(RelayWatcher *watcher, JsonRpcPeer sender, const char *text, size_t len);
};

/* Runs the loop until the command has ended. Returns its status as a shell gives it, or -1 if it
 * could not be started. */
int relay_run(uv_loop_t *loop, char **command, RelayWatcher *watcher, GError **error);
