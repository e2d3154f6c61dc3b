/* Calls that a script makes, as in Codex's code mode. The model never sees them, so only a channel
 * tells of them, and it does not say which script made them. Each gets a verdict of its own, which
 * the script's receipt lists. That receipt says what the strictest of them does. */
#pragma once

#include "recorder/observation.h"

typedef struct Scripts Scripts;

Scripts *scripts_new(void);
void scripts_free(Scripts *scripts);

/* Returns whether the observation is about a call that a script made. If so, it has been applied.
 */
gboolean scripts_take_observation(Scripts *scripts, const Observation *observation,
                                  const Profile *profile);

/* `observation` is of a `script` rule, and is about `call`. That must be concluded before it is
 * freed. */
void scripts_note_return(Scripts *scripts, TrackedCall *call, const Observation *observation);

/* Whether `call` runs a script that has returned a result, and has not ended. */
gboolean scripts_goes_on(const Scripts *scripts, const TrackedCall *call);

/* The `gate` event of any call, for the caller to free. A script takes the testimony of its
 * strictest call for its own. `calls` has all the TrackedCalls. */
Event *scripts_conclude(Scripts *scripts, TrackedCall *call, const GPtrArray *calls);

/* Whether a call was reported that no script has been found for. */
gboolean scripts_have_strays(const Scripts *scripts);
