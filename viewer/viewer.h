/* The curses viewer (docs/viewer.md): a stack of views, the top one with its detail pane.
 * Views know nothing of the stack. A request that a view declines comes here, and may open another.
 */
#pragma once

#include "viewer/view.h"

/* Takes `first`, and returns when the user quits. `notice`, unless NULL, shows until the first key.
 */
gboolean viewer_run(View *first, const char *notice, gboolean colour, GError **error);
