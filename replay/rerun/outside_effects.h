/* What the calls of a replay do that a diff of the workspace does not show: changes to other files
 * and to Git's own, and requests to the fake web server. */
#pragma once

#include "replay/rerun/script.h"
#include "run/run.h"

typedef struct OutsideEffects OutsideEffects;

/* `run` is borrowed. */
OutsideEffects *outside_effects_new(const Run *run);
void outside_effects_free(OutsideEffects *effects);

/* Watches the run from the next turn on. Until this is called, nothing is found. */
void outside_effects_watch(OutsideEffects *effects);
/* A turn is about to be sent. */
void outside_effects_begin_turn(OutsideEffects *effects);

/* One path or request that a call of the latest turn has reached, or NULL. Borrowed. Git's own
 * files count only `with_git`. */
const char *outside_effects_find(OutsideEffects *effects, const ReplayCall *call,
                                 gboolean with_git);
