/* Turns the user's own policy for a harness into a target (docs/init.md). */
#pragma once

#include "evals/init/new_target.h"

/* Whether the harness is on PATH, or has policy files. */
gboolean init_is_in_use(const NewTarget *target);

/* Fills `target`, and returns what the target file is to hold. `version` may be NULL, for that of
 * the harness on PATH. If there is none, the release `earlier_version`, unless NULL, is asked for
 * the hooks. Paths in it that lead into the project start from `folder`. */
cJSON *init_make_target(NewTarget *target, const char *version, const char *earlier_version,
                        const char *folder, GError **error);
