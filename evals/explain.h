/* Finds the rules behind a target's decisions, by taking rules away and running again. */
#pragma once

#include "evals/scheduler.h"
#include "policy/entries/found_entry.h"

/* Rules without which a step is decided otherwise. If there are several, they shadow each other:
 * any one of them holds the decision alone. */
typedef struct {
    GPtrArray *rules; /* of FoundEntry */
    const StepResult *without;
    /* Of FoundEntry: `rules`, with a file that computes its own replaced by those that the harness
     * says fit the step. */
    GPtrArray *named;
} Cause;

typedef struct {
    const Result *result;
    const StepResult *step;
    const Scenario *scenario;
    GPtrArray *causes; /* of Cause: none if the mode or the harness itself decided */
    const char *doubt; /* why the causes are not known, or NULL */
} Decision;

typedef struct {
    GPtrArray *rules;     /* of FoundEntry: the target's rules, hooks and plugins */
    GPtrArray *decisions; /* of Decision: one for each step */
    GPtrArray *unused;    /* of FoundEntry: those in no cause */
    gboolean conclusive;
    guint runs;
    GHashTable *variants; /* private */
    Arena *arena;         /* private */
} Explanation;

/* The target has been through scheduler_install, and outlives the explanation. Traces go into
 * `folder`. */
Explanation *explain(Scheduler *scheduler, const Target *target, const GPtrArray *scenarios,
                     const char *folder, GError **error);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)
