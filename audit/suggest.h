/* Finds allow rules that save questions, and shows by runs what they save and that they open no
 * hole (docs/history.md). */
#pragma once

#include "audit/suggestion.h"

typedef struct {
    const Target *target;
    guint reviewed;      /* calls of the history that are up to the reviewer */
    guint unknown;       /* those that got no verdict */
    guint questions;     /* that the history would bring now */
    GPtrArray *made;     /* of Suggestion, the most useful first */
    GPtrArray *withheld; /* the same */
    GPtrArray *files;    /* of FileFix: the edits that add all of `made` */
    guint guarantees;    /* these two were audited with all of `made` in place */
    guint routes;
    Arena *arena; /* private */
} Suggestions;

/* `list` has its verdicts. It and its batcher are freed only after the result. Fails as batcher_run
 * does. */
Suggestions *suggestions_find(const CheckList *list, const Routes *routes, GError **error);
void suggestions_free(Suggestions *suggestions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suggestions, suggestions_free)
