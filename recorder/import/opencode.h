/* OpenCode keeps all its sessions in one SQLite database. */
#pragma once

#include "recorder/import/transcript.h"

/* Shows the visitor each session of the database, the oldest first. One in which nothing was said
 * is not taken. No file is changed or made. Failures are ERROR_INPUT. */
gboolean opencode_read(const char *path, SessionVisitor *visitor, GError **error);
