/* Finds which of some suggestions open the holes that they open together. */
#pragma once

#include "audit/new_holes.h"
#include "audit/suggestion.h"

/* Sets `opens` of at least one of `made`, by trying `holes`, an array of NewHole, with each alone
 * on the list's target. `arena` must outlive the list's use of its batcher. Fails as batcher_run
 * does. */
gboolean hole_causes_find(const GPtrArray *made, const GPtrArray *holes, const CheckList *list,
                          Arena *arena, GError **error);
