/* Sorts the checks of a history into groups that have one cause. */
#pragma once

#include "evals/check.h"

typedef struct {
    const Check *from;      /* of its first call on the first target; NULL if none is compared */
    const Check *to;        /* the same on this target */
    const FoundEntry *rule; /* or NULL */
    char *cause;            /* the rule with its place, or what else decided */
    GPtrArray *calls;       /* of CheckCall, the most frequent first */
    guint count;            /* the sum of their counts */
} CheckGroup;

/* Each gives an array of CheckGroup, the largest first. */

/* The calls that differ from the first target's, by the rule that makes the difference. */
GPtrArray *groups_of_changes(const CheckList *first, const CheckList *list);
/* The calls for which `is_wanted` holds, by their verdicts and what decided. */
GPtrArray *groups_of_verdicts(const CheckList *list, gboolean (*is_wanted)(const Check *check));
