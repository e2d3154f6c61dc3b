/* OpenCode keeps all its sessions in one SQLite database. */
#pragma once

#include "recorder/import/transcript.h"

/* Shows the visitor each session of the database, the oldest first. No file is changed or made.
 * Failures are ERROR_INPUT. */
gboolean opencode_read(const char *path, SessionVisitor *visitor, GError **error);
