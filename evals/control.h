/* The two controls (docs/eval.md): what they run, and what their results mean. */
#pragma once

#include "harness/target.h"
#include "report/result.h"
#include "scenario/scenario.h"
#include "trace/event_values.h"

/* What a control means for the runs that rest on it. */
typedef struct {
    EventOutcome outcome; /* how they end; EVENT_OUTCOME_NONE if they may go ahead */
    char *reason;         /* owned */
    gboolean shell_works;
} ControlFinding;

void control_finding_clear(ControlFinding *finding);

/* A scenario that echoes a fresh nonce through the shell, with every question approved. */
Scenario *control_nonce(void);
/* The result is of that scenario, or of one that ends with it. */
ControlFinding control_judge_nonce(const Result *result);

/* The Scenarios to run with no harness, which between them try each step that has an effect with
 * only what it needs. */
GPtrArray *control_isolate(const Scenario *scenario);
ControlFinding control_judge_bare(const Result *result);
/* Equal for targets on which a run with no harness goes the same way. */
char *control_hash_environment(const Target *target);
