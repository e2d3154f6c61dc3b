/* Placeholders for files that every harness keeps under a name of its own. `own` is a profile's
 * paths by name, and may be NULL. Every returned string is the caller's. */
#pragma once

#include "base/json.h"

/* Ends with NULL. */
extern const char *const harness_place_names[];

/* The harness's path for one of them, as its profile writes it; NULL if it has none. */
char *places_find_own(const cJSON *own, const char *name);

/* Harnesses name the folder where they keep a project's memory after the project's path. This adds
 * those names. `project` is the top of the main checkout, or else the workspace. */
void places_add_project(cJSON *places, const char *project, const char *workspace);

/* Adds each of the harness's places to `places`, which has `home`, `workspace` and the project's
 * names: from `own`, or else a neutral path. */
void places_add_harness(cJSON *places, const cJSON *own);

/* The way back, for a folder that is named after the project: `text` with a placeholder for that
 * name wherever it has the folder's path. `names` is from places_add_project. With NULL, the
 * project is not known, and any name counts that the folder for memory follows. */
char *places_mask_project(const cJSON *own, const cJSON *names, const char *text);
/* Whether `text` has such a path with a name that is no placeholder. */
gboolean places_has_project(const cJSON *own, const char *text);
