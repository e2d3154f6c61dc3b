/* The curses viewer (docs/viewer.md): a stack of views, the top one with its detail pane. */
#pragma once

#include "viewer/view.h"

/* Takes `first`, and returns when the user quits. */
gboolean viewer_run(View *first, gboolean colour, GError **error);

/* For views. Takes `view` and shows it, or says what `error` (taken) does if there is none. */
void viewer_push(Viewer *viewer, View *view, GError *error);
/* Until the next key, in the status line. */
void viewer_say(Viewer *viewer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Asks for a line of text, and gives it to `answer`, with `view`, unless the user backs out. */
void viewer_ask(View *view, const char *question, void (*answer)(View *view, const char *text));
