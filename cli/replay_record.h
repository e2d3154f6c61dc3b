/* `gatepost replay --or-record`, where the trace is missing. */
#pragma once

#include <glib.h>

/* Records the command of `words`, and puts the trace at `path` only if the command succeeds.
 * `upstream` may be NULL. Returns the exit status, as a Command's `run` does. */
int replay_record_run(const char *path, char **words, const char *upstream, GError **error);
