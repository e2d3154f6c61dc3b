/* A recording, played to a real harness in the sandbox, from an empty folder to a finished trace
 * (docs/replay.md). */
#pragma once

#include "harness/target.h"
#include "replay/rerun/script.h"
#include "run/live_upstream.h"

/* Everything is borrowed. */
typedef struct {
    const ReplayScript *script;
    const Target *target;  /* installed */
    const char *workspace; /* a host folder that is only read, or NULL */
    const char *trace_path;
    const LiveSpec *live;         /* NULL unless the script is that of a fork */
    const char *const *first_run; /* as in EventReplay, or NULL */
    const char *folder;           /* empty and private; the caller removes it */
} RerunSpec;

/* Blocks until the run is over. Whatever the harness does, the trace says how the run ended; this
 * fails if the workspace cannot be rebuilt or the trace written. */
gboolean rerun(const RerunSpec *spec, GError **error);
