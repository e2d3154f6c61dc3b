/* Finds the rules behind decisions, by taking rules away and running again. */
#pragma once

#include "evals/batch.h"
#include "evals/rule_meaning.h"

/* Rules without which a step is decided otherwise. If there are several, they shadow each other:
 * any one of them holds the decision alone. */
typedef struct {
    GPtrArray *rules; /* of FoundEntry */
    /* NULL for a rule that fits the step, but only says what the mode would do anyway. */
    const StepOutcome *without;
} Cause;

/* What a harness decided about one step. The caller fills in the first part, which is borrowed. */
typedef struct {
    BatchItem run; /* how it is run, but for the target */
    const Step *step;
    StepOutcome outcome;
    /* It is the last of some steps that work together, so a rule behind any of them counts. */
    gboolean is_whole;
    const char *doubt; /* why the causes are not known, or NULL */

    GPtrArray *causes; /* of Cause: none if the mode or the harness itself decided; or NULL */
} Decision;

/* A decision about the step of an item that has run. */
Decision decision_of(const BatchItem *item, const Step *step);
void decision_clear(Decision *decision);
/* The first of the rules behind it, or NULL. */
const FoundEntry *decision_rule(const Decision *decision);

/* "Bash(git push:*) at .claude/settings.json:7" */
char *decision_describe_rule(const FoundEntry *rule);

typedef enum {
    /* One for each decision, in as few runs as may be. It may be a setting. */
    CAUSES_FIRST,
    CAUSES_ALL, /* every rule and hook that bears on it, but no setting */
} CauseDepth;

typedef struct CauseSearch CauseSearch;

/* Both are borrowed. What is found lives as long as the search and the batcher. */
CauseSearch *cause_search_new(Batcher *batcher, const Target *target, CauseDepth depth);
void cause_search_free(CauseSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CauseSearch, cause_search_free)

/* The target with the rules that its files compute written out. Only from this can they be taken.
 */
const Target *cause_search_target(const CauseSearch *search);
/* Of FoundEntry: all that may be a cause. Borrowed, as is the meaning. */
const GPtrArray *cause_search_rules(const CauseSearch *search);
const RuleMeaning *cause_search_meaning(const CauseSearch *search, const FoundEntry *rule);

/* Has the rules that another target lacks tried first, since they are what makes the two differ. */
void cause_search_compare(CauseSearch *search, const Target *other);
/* Whether a rule is among those. */
gboolean cause_search_is_own(const CauseSearch *search, const FoundEntry *rule);

/* `decisions` is of Decision. Fails as batcher_run does. */
gboolean cause_search_run(CauseSearch *search, const GPtrArray *decisions, GError **error);
