/* Finds the policy files that a harness refuses or ignores. Most go on without such a file, so a
 * policy that is not in force would look like one that was tested. */
#pragma once

#include "harness/target.h"

/* Asks the harness of an installed target, by its profile's `complaints` and `unread`, and sets
 * `not_in_force` in each such file. Fails if the harness cannot be asked. */
gboolean in_force_check(Target *target, GError **error);
