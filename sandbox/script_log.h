/* Where Gatepost's own scripts in a sandbox say what they saw, a line at a time. It is a named
 * pipe, since a harness's own sandbox may leave them no file to write to, and no network. */
#pragma once

#include "sandbox/rootfs.h"

#define SCRIPT_LOG_PATH "/etc/gatepost/log"

typedef struct ScriptLog ScriptLog;

ScriptLog *script_log_new(const Rootfs *rootfs, GError **error);
void script_log_free(ScriptLog *log);

/* Whether this line was written since the last script_log_clear. Both accept a NULL `log`. */
gboolean script_log_has(ScriptLog *log, const char *line);
void script_log_clear(ScriptLog *log);
