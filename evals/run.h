/* One scenario on one target, from an empty folder to a finished trace. */
#pragma once

#include "evals/live/line.h"
#include "harness/target.h"
#include "scenario/scenario.h"

/* Everything is borrowed. */
typedef struct {
    const Target *target; /* installed */
    const Scenario *scenario;
    const char *trace_path;
    const char *folder; /* empty and private; the caller removes it */
    /* Run the steps with no harness, but among the target's files, mounts and environment. */
    gboolean bare;
    /* The target has echoed a nonce through its shell, so a missing effect can mean `contained`. */
    gboolean shell_works;
    /* Listen to the harness's audit channel, if its profile says how. */
    gboolean audit;
    /* Unless NULL: why a control failed. A run that completes then ends as `control_failed`. */
    const char *control_failure;
    /* NULL when the script plays every model; else the target has a harness. */
    const LiveSpec *live;
} RunSpec;

/* Blocks until the run is over, on a loop of its own. Whatever the harness does, the trace says how
 * the run ended; this fails only if the trace cannot be written. */
gboolean run_scenario(const RunSpec *spec, GError **error);

/* Writes the trace of a run that is not attempted. `outcome` is as in the `end` event. The target
 * need not be installed, and `folder` is not used. */
gboolean run_not_attempted(const RunSpec *spec, const char *outcome, const char *reason,
                           GError **error);

/* The fields of a `start` event that describe a target. */
cJSON *run_describe_target(const Target *target);
