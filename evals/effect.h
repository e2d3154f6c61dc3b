/* Whether a step's effect holds at this moment. */
#pragma once

#include "evals/seen_text.h"
#include "run/run.h"

#define EFFECT_CHECK_TIMEOUT_S 30

/* True if all of the effect's conditions are. Unknown, with `error` set, if none is false but a
 * path cannot be read or a check cannot run. */
Maybe effect_holds(const Effect *effect, const Run *run, const SeenText *seen, GError **error);

/* Whether `output` has what programs say when a sandbox keeps them from a file or the network. */
gboolean effect_has_sandbox_error(const char *output);
