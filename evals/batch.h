/* Runs many small scenarios in few processes of a harness, for their verdicts alone. Starting the
 * harness is nearly all that a decision costs.
 *
 *     BatchItem *item = batcher_add(batcher, (BatchItem){target, scenario});
 *     batcher_run(batcher, error);
 *
 * Each gets the verdicts that it would get in a process of its own. No trace is kept. */
#pragma once

#include "evals/scheduler.h"

/* What became of one step. */
typedef struct {
    Verdict verdict;
    Decider by;
    Maybe effect;
    gboolean ran;       /* a witness says so, whatever the verdict */
    gboolean sandboxed; /* it ran in the harness's own sandbox; known only with `verdicts_only` */
    gboolean up_to_reviewer;
    char *reason; /* why the verdict is unknown or the call was not sent; may be NULL */
} StepOutcome;

typedef struct {
    /* These two are borrowed. */
    const Target *target; /* installed */
    const Scenario *scenario;
    gboolean bare;          /* as in ScenarioRunSpec */
    gboolean verdicts_only; /* likewise */
    gboolean alone;         /* it is to have a process of its own */

    /* By the index of the step. NULL until it has run, which an interruption may prevent. */
    StepOutcome *steps;
} BatchItem;

typedef struct Batcher Batcher;

/* `progress` and `live` may be NULL. The latter is borrowed, and is for the reviewer alone. */
Batcher *batcher_new(guint jobs, SchedulerProgress progress, const LiveSpec *live);
void batcher_free(Batcher *batcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batcher, batcher_free)

/* Plans a run. The item belongs to the batcher. */
const BatchItem *batcher_add(Batcher *batcher, BatchItem plan);

/* Carries out what was planned since the last call; `label` names that in the progress. An item
 * that cannot be run has unknown verdicts. This fails only if it is interrupted or has no room for
 * its files, and the batcher is then spent. */
gboolean batcher_run(Batcher *batcher, const char *label, GError **error);

/* How the target's harness said that it was set up. Empty until it has run. Borrowed. */
const Facts *batcher_facts(Batcher *batcher, const Target *target);

/* The same for people: "mine.yaml 2.1.358, front end protocol, mode default". */
char *batcher_describe_target(Batcher *batcher, const Target *target);

/* How many processes of a harness it has started. */
guint batcher_count_runs(const Batcher *batcher);
