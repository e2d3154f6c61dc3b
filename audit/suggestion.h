/* One allow rule that is suggested or withheld. */
#pragma once

#include "audit/candidate.h"
#include "audit/fix_diff.h"

typedef struct {
    Candidate *candidate;
    Edit edit;
    const char *rule; /* as its file would have it */
    /* Each question counts for one rule. For one that is withheld, these are the questions that it
     * was meant for. */
    guint saves;
    gboolean leaves_sandbox; /* its commands run outside the sandbox that others run in */
    /* Of one that is withheld; else NULL. */
    char *opens;       /* a guarantee, such as "read .env", or what danger_find says */
    char *route;       /* what then works unasked, or NULL if that was not run */
    gboolean is_joint; /* that route needs other suggestions too */
    gboolean is_doubt; /* that route got no verdict, or its program is not installed */
} Suggestion;

void suggestion_free(Suggestion *suggestion);

/* A copy of the target with the rules of `suggestions`, an array of Suggestion. It belongs to
 * `arena`. */
const Target *suggestion_add_all(const Target *target, const GPtrArray *suggestions, Arena *arena);
