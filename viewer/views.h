/* The views. Those that read a file fail with ERROR_INPUT if they cannot. */
#pragma once

#include "trace/index_progress.h"
#include "viewer/view.h"

View *timeline_open(TracePlace place, gboolean follow, GError **error);
View *memory_open(TracePlace place, GError **error);
/* `folder` is NULL for every indexed trace. `when_empty` is static, or NULL for the usual words.
 * `progress` hears of the traces that are indexed before it returns, and may be NULL. */
View *runs_open(const char *folder, const char *when_empty, IndexProgress progress, GError **error);
/* Whether the folder or file holds the results of an eval. */
gboolean results_are_in(const char *path);
View *results_open(const char *path, GError **error);
/* Two traces, or two result folders. */
View *diff_open(const char *from, const char *to, GError **error);
View *help_new(void);

/* Shows a buffer. */
View *pane_new(void);
/* Takes `buffer`. With `same_subject`, the cursor stays. */
void pane_show(View *view, const char *title, Buffer *buffer, gboolean same_subject);

/* Shared with the memory view. */
void timeline_draw_verdict(const Node *call, LineWriter *writer);
gboolean timeline_node_matches(const Outline *outline, const Node *node, SearchKind kind,
                               const GRegex *pattern);
