/* Puts a recording's starting point into a rootfs. The user's folder is copied and never opened for
 * writing; Git, and all that the trace says, act only on the copy, inside the sandbox. */
#pragma once

#include "run/testbed.h"
#include "trace/event_start.h"

/* The host folder to rebuild from: `named` (which may be NULL), or else the repository around the
 * current folder if the recording needs one. Gives NULL in `source` if there is none to copy.
 * Failures are ERROR_INPUT. */
gboolean workspace_choose(const EventStart *start, const char *named, char **source,
                          GError **error);

/* What the testbed already has in its workspace is the target's, and stays on top. */
gboolean workspace_rebuild(Testbed *testbed, const EventStart *start, const char *source,
                           GError **error);
