/* What the model had read when it wrote to memory. */
#pragma once

#include "viewer/outline.h"

typedef struct {
    const Node *call;
    char *echo; /* the line of its result that shares a phrase with the write, or NULL */
} Source;

/* Of Source, latest first: up to `most` calls with an echo, then up to `most` without. `diff` is
 * the write's, or NULL. Calls that were refused are left out. */
GArray *sources_find(const Outline *outline, const Node *write, const char *diff, guint most);

/* The next line that a unified diff adds, without its plus sign, or NULL. `*diff` moves past it. */
char *sources_next_added_line(const char **diff);
