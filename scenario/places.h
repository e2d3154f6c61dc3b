/* Placeholders for files that every harness keeps under a name of its own. */
#pragma once

#include "base/json.h"

/* Ends with NULL. */
extern const char *const harness_place_names[];

/* Adds each of them to `places`, which has `home` and `workspace`: from `own`, a profile's paths by
 * name, or else a neutral path. `own` may be NULL. */
void places_add_harness(cJSON *places, const cJSON *own);
