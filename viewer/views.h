/* The views. Those that read a file fail with ERROR_INPUT if they cannot. */
#pragma once

#include "viewer/outline.h"
#include "viewer/view.h"

/* Where a timeline opens; all zero for its start. */
typedef struct {
    guint seq;
    const char *call_id;
    gboolean follow;
} TimelinePlace;

View *timeline_open(const char *path, TimelinePlace place, GError **error);
View *timeline_new(Outline *outline, TimelinePlace place);
View *memory_new(Outline *outline);
/* NULL for every indexed trace. */
View *runs_open(const char *folder, GError **error);
/* Whether the folder or file holds the results of an eval. */
gboolean results_are_in(const char *path);
View *results_open(const char *path, GError **error);
/* Two traces, or two result folders. */
View *diff_open(const char *from, const char *to, GError **error);
View *help_new(void);

/* Shows a sheet. */
View *pane_new(void);
/* Takes `sheet`. With `same_subject`, the cursor stays. */
void pane_show(View *view, const char *title, Sheet *sheet, gboolean same_subject);

/* Shared with the memory view. */
void timeline_draw_verdict(const Node *call, Pen *pen);
gboolean timeline_node_matches(const Outline *outline, const Node *node, SeekKind kind,
                               const GRegex *pattern);
