#pragma once

#include <glib.h>

/* Redacts `bodies`, which are GBytes, one after another: once by searching each whole, and once by
 * searching only what each adds to the one before. Returns whether the second keeps nothing that
 * the first takes out. */
gboolean in_turn_is_no_weaker(const GPtrArray *bodies);
