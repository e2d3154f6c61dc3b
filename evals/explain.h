/* The rules behind each step of some scenarios, and the rules that are behind none. */
#pragma once

#include "evals/causes.h"

typedef struct {
    Decision decision;
    const Result *result;
    const StepResult *step;
} ExplainedStep;

typedef struct {
    const GPtrArray *rules; /* of FoundEntry: the target's rules, hooks and plugins */
    GPtrArray *steps;       /* of ExplainedStep */
    GPtrArray *unused;      /* of FoundEntry: those in no cause */
    gboolean conclusive;
    guint runs;
    CauseSearch *search; /* these two are private */
    Results *results;
} Explanation;

/* The target has been through scheduler_install. It, the scenarios and the batcher outlive the
 * explanation. The traces of the runs with all the rules go into `folder`. */
Explanation *explain(Scheduler *scheduler, Batcher *batcher, const Target *target,
                     const GPtrArray *scenarios, const char *folder, GError **error);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)
