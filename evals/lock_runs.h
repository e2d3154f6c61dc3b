/* The runs that follow a first one, where that differs from its lock. */
#pragma once

#include "evals/scheduler.h"

typedef struct {
    Scheduler *scheduler;
    const GPtrArray *targets;   /* of Target */
    const GPtrArray *scenarios; /* of Scenario */
    const Results *locked;
    gboolean repeated; /* every scenario has run more than once already */
} LockRunSpec;

/* Runs each scenario again whose decisions differ. Makes a call from each changed rule, and runs it
 * on the locked policy and on today's, into `results->rule_calls`. Fails as scheduler_run does. */
gboolean lock_runs_follow(const LockRunSpec *spec, Results *results, GError **error);
