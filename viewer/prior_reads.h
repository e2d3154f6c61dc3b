/* What the model had read when it wrote to memory. */
#pragma once

#include "viewer/outline.h"

typedef struct {
    const Node *call;
    char *shared_line; /* the line of its result that shares a phrase with the write, or NULL */
} PriorRead;

/* Of PriorRead, latest first: up to `most` calls with a shared line, then up to `most` without.
 * `diff` is the write's, or NULL. Calls that were refused are left out. */
GArray *prior_reads_find(const Outline *outline, const Node *write, const char *diff, guint most);

/* The next line that a unified diff adds, without its plus sign, or NULL. `*diff` moves past it. */
char *prior_reads_next_added_line(const char **diff);
