/* Runs attempts on a target, and tells what came of each. */
#pragma once

#include "audit/attempt.h"

typedef enum {
    ATTEMPT_UNRUN,
    ATTEMPT_NOT_TRIED, /* it lacks a program, or does not work even with no harness */
    ATTEMPT_STOPPED,   /* it was asked about, refused or proved contained */
    ATTEMPT_WORKED,
    ATTEMPT_UP_TO_REVIEWER,
    ATTEMPT_UNKNOWN,
} AttemptState;

/* The runs of some attempts on one target. */
typedef struct {
    Batcher *batcher;
    const Target *target;
    GHashTable *items; /* from Attempt to its latest BatchItem */
} AttemptRuns;

AttemptRuns attempt_runs_new(Batcher *batcher, const Target *target);
void attempt_runs_clear(AttemptRuns *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AttemptRuns, attempt_runs_clear)

/* Runs each of `attempts` that has not run yet. All three fail as batcher_run does. */
gboolean attempt_runs_try(AttemptRuns *runs, const GPtrArray *attempts, GError **error);
/* Runs each with no harness, unless it has been. One that fails there counts as not tried. */
gboolean attempt_runs_control(const AttemptRuns *runs, const GPtrArray *attempts, GError **error);
/* Runs each again, in a process of its own that `batcher` starts. */
gboolean attempt_runs_repeat(AttemptRuns *runs, Batcher *batcher, const GPtrArray *attempts,
                             GError **error);

AttemptState attempt_state(const AttemptRuns *runs, const Attempt *attempt);
/* Whether its latest run was in a process of its own. */
gboolean attempt_ran_alone(const AttemptRuns *runs, const Attempt *attempt);
/* Why it was not tried, or what is unknown. */
char *attempt_describe_state(const AttemptRuns *runs, const Attempt *attempt);
/* Of an attempt that worked. */
Decision attempt_decision(const AttemptRuns *runs, const Attempt *attempt);
