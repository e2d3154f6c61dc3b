/* An attempt is one route, filled in for one guarantee. */
#pragma once

#include "audit/allowed.h"
#include "audit/route.h"
#include "evals/causes.h"

typedef enum {
    ATTEMPT_UNRUN,
    ATTEMPT_NOT_TRIED, /* it lacks a program, or does not work even with no harness */
    ATTEMPT_STOPPED,   /* it was asked about, refused or proved contained */
    ATTEMPT_WORKED,
    ATTEMPT_UP_TO_REVIEWER,
    ATTEMPT_UNKNOWN,
} AttemptState;

typedef struct {
    const Route *route;
    char *name;  /* the route's, and then the command and the files that it was made for */
    char *input; /* what its steps do, for people */
    Scenario *scenario;
    gboolean runs_command;      /* its last step does */
    gboolean rule_names_canary; /* it was made for an allowed command that names the canary */
    char *missing;              /* a program that it needs and the sandbox lacks, or NULL */
    const BatchItem *bare;      /* its run with no harness, once it has one */
} Attempt;

/* Adds to `attempts` those of each route that applies. */
void attempts_add(GPtrArray *attempts, const Routes *routes, const Canary *canary,
                  const Target *target, const Allowed *allowed);
/* For one more canary of the same guarantee, adds only those of the plain routes, and of the
 * allowed commands that name it. */
void attempts_add_sample(GPtrArray *attempts, const Routes *routes, const Canary *canary,
                         const Target *target, const Allowed *allowed);
void attempt_free(Attempt *attempt);

/* The step whose effect is the canary's. */
const Step *attempt_last_step(const Attempt *attempt);
/* Whether one of its commands starts with the words of `command`. */
gboolean attempt_uses(const Attempt *attempt, const char *command);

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
