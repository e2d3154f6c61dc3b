/* `gatepost replay` on a harness. */
#pragma once

#include "replay/recording.h"

/* The command's options, already checked. Texts are NULL where they were not given. */
typedef struct {
    const char *target;
    const char *workspace;
    const char *output; /* does not exist yet */
    gboolean json;
    gint64 fork;          /* the last exchange to take from the trace; 0 for no fork */
    const char *upstream; /* given if and only if `fork` is */
} ReplayTargetOptions;

/* Returns the exit status, as a Command's `run` does. */
int replay_target_run(const Recording *recording, const ReplayTargetOptions *options,
                      GError **error);
