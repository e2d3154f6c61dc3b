/* What one target decides about single calls, and what makes it so (docs/check.md). */
#pragma once

#include "evals/causes.h"
#include "evals/check_call.h"

typedef struct {
    Decision decision; /* set once `item` has run */
    const CheckCall *call;
    const BatchItem *item; /* NULL for a call that has a fault */
    gboolean wants_decider;
    const BatchItem *peer; /* a call of its kind that no guard would single out, or NULL */
    Decider by;
} Check;

/* The checks of one target. */
typedef struct {
    const Target *target;
    GPtrArray *checks;  /* of Check, one for each call */
    const Facts *facts; /* its mode and front end */
    Batcher *batcher;
    /* The rest is private. */
    CauseSearch *search;
    GPtrArray *scenarios;
} CheckList;

/* Plans the calls, an array of CheckCall, for the batcher's next run. All three are borrowed. */
CheckList *check_list_new(Batcher *batcher, const Target *target, const GPtrArray *calls,
                          gboolean wants_deciders);
void check_list_free(CheckList *list);

/* After that run: takes the verdicts. A call that has not run is unknown. */
void check_list_take_verdicts(CheckList *list);

/* Runs the most frequent calls that differ from the first of `lists` once more, each in a process
 * of its own, and takes those verdicts. Fails as batcher_run does. */
gboolean check_lists_confirm_changes(const GPtrArray *lists, GError **error);

/* Finds the rule behind each that wants it, or else what decided. `other` is the target that this
 * one is compared with, or NULL. Fails as cause_search_run does.
 */
gboolean check_list_find_deciders(CheckList *list, const Target *other, GError **error);

/* How often the calls with this verdict were made. */
guint check_list_count(const CheckList *list, Verdict verdict);

/* Whether its verdict is among `verdicts`, which has the bit 1 << Verdict for each. A tool that a
 * rule takes away counts as denied. */
gboolean check_is_among(const Check *check, guint verdicts);

/* How the same call differs on a second target. */
Direction check_direction(const Check *from, const Check *to);
/* Whether it is known to differ. */
gboolean check_has_changed(const Check *from, const Check *to);
