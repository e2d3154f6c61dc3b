/* The curses viewer (docs/viewer.md): a stack of views, the top one with its detail pane.
 * Views know nothing of the stack. A request that a view declines comes here, and may open another.
 */
#pragma once

#include "viewer/view.h"

/* Takes `first`, and returns when the user quits. */
gboolean viewer_run(View *first, gboolean colour, GError **error);
