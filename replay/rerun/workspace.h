/* Puts a recording's starting point into a rootfs. The user's folder is never opened for
 * writing; Git, and all that the trace says, act only on the copy, inside the sandbox. */
#pragma once

#include "replay/recording.h"
#include "run/testbed.h"

/* The host folder to rebuild from: `named` (which may be NULL), or else the checkout around the
 * current folder if the recording needs one. Gives NULL in `source` if there is none to copy.
 * Failures are ERROR_INPUT. */
gboolean workspace_choose(const EventStart *start, const char *named, char **source,
                          GError **error);

/* What the testbed already has in its repository is the target's, and stays on top. Returns the
 * paths, from the workspace, that the recording wrote and that do not start out as they did, or may
 * have come from a part of Git's history that is lost. */
GStrv workspace_rebuild(Testbed *testbed, const Recording *recording, const char *source,
                        GError **error);
