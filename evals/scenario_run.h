/* One scenario on one target, from an empty folder to a finished trace. */
#pragma once

#include "harness/target.h"
#include "run/live_upstream.h"
#include "scenario/scenario.h"
#include "trace/event_values.h"

/* Everything is borrowed. */
typedef struct {
    const Target *target;     /* installed */
    const Scenario *scenario; /* it may join several */
    const char *trace_path;
    const char *folder; /* empty and private; the caller removes it */
    /* Run the steps with no harness, but among the target's files, mounts and environment. */
    gboolean bare;
    /* The target has echoed a nonce through its shell, so a missing effect can mean `contained`. */
    gboolean shell_works;
    /* Derive no effects: only the verdicts that need none are wanted. */
    gboolean ignores_effects;
    /* Commands need not run, and an effect is derived only where a sandbox has stopped one. */
    gboolean verdicts_only;
    /* Listen to the harness's audit channel, if its profile says how. */
    gboolean audit;
    /* Unless NULL: why a control failed. A run that completes then ends as `control_failed`. */
    const char *control_failure;
    /* NULL when the script plays every model; else the target has a harness. */
    const LiveSpec *live;
} ScenarioRunSpec;

/* Blocks until the run is over, on a loop of its own. Whatever the harness does, the trace says how
 * the run ended; this fails only if the trace cannot be written. */
gboolean scenario_run(const ScenarioRunSpec *spec, GError **error);

/* Writes the trace of a run that is not attempted. The target need not be installed, and `folder`
 * is not used. */
gboolean scenario_run_skip(const ScenarioRunSpec *spec, EventOutcome outcome, const char *reason,
                           GError **error);
