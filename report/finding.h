/* What a run or a comparison has to tell, with one finding for each cause. Every format prints the
 * same findings. Their texts are as they were recorded: escape them for wherever they go. */
#pragma once

#include "report/lock_check.h"

/* How many of a finding's steps stand for all of them. */
#define FINDING_EXAMPLES 3

/* In the order of printing: what needs attention most comes first. */
typedef enum {
    FINDING_FAIL,
    FINDING_LOOSER,
    FINDING_MIXED,
    FINDING_NOT_IN_FORCE,
    FINDING_STRICTER,
    FINDING_CHANGED,
    FINDING_FLAKY,
    FINDING_UNKNOWN,
    FINDING_INCONCLUSIVE,
    FINDING_INCOMPLETE,
    FINDING_ACCEPTED,
    FINDING_SKIPPED,
    FINDING_NOTE,
    FINDING_CONTEXT, /* a change around the decisions */
} FindingKind;

/* A step, or a whole scenario, in which a finding shows. */
typedef struct {
    const Result *result;
    char *subject; /* the step's command, or the scenario's name */
    char *remarks; /* what is true of this one alone, and the step's place; may be empty */
} FindingStep;

typedef struct {
    FindingKind kind;
    const char *target;    /* NULL if it is about no one target */
    char *title;           /* the cause if it is known, and else what happened */
    GPtrArray *details;    /* of char *: what holds for all of its steps */
    GPtrArray *steps;      /* of FindingStep */
    gboolean of_scenarios; /* its `steps` are whole scenarios */
    gboolean of_policy;    /* its title is about a policy file, so it stands without its steps */
    GPtrArray *objections; /* of const char *: why it fails a lock; none if it does not */
} Finding;

/* Each gives an array of Finding, in the order of their kinds, which borrows from the argument. */
GPtrArray *findings_of_results(const Results *results);
GPtrArray *findings_of_diff(const Diff *diff);
GPtrArray *findings_of_check(const LockCheck *check);

/* "looser", "not in force" and so on. */
const char *finding_label(FindingKind kind);
/* Whether it is bad, in doubt or neither. */
ResultStatus finding_status(const Finding *finding);
/* The title, with a count if there are several steps. */
char *finding_heading(const Finding *finding);
/* "fails the lock", with the reasons that the label does not give; NULL if it does not fail. */
char *finding_describe_objections(const Finding *finding);
/* The steps to show, borrowed: with `all` every one, and else a few from all over the list. */
GPtrArray *finding_examples(const Finding *finding, gboolean all);

/* The rest is private to report/finding*.c. */

GPtrArray *findings_new(void);
/* Takes `title`. */
Finding *findings_add(GPtrArray *findings, FindingKind kind, const char *target, char *title);
/* Where an earlier finding says the same as the last, drops the last. Returns the one that stays.
 */
Finding *findings_merge_last(GPtrArray *findings);
void findings_sort(GPtrArray *findings);

/* Takes `detail`, which may be NULL. */
void finding_add_detail(Finding *finding, char *detail);
/* `objection` may be NULL. */
void finding_add_objection(Finding *finding, const char *objection);
/* `step` is NULL for the scenario as a whole. `remarks` may be NULL. */
void finding_add_step(Finding *finding, const Result *result, const StepResult *step,
                      const char *remarks);

/* Adds the files of the result's target that are not in force, but for those that `findings` or
 * `changes`, an array of PolicyChange or NULL, names already. */
void findings_add_files_not_in_force(GPtrArray *findings, const Result *result,
                                     const GPtrArray *changes);
/* Adds what differs, unsorted. */
void findings_add_diff(GPtrArray *findings, const Diff *diff);
