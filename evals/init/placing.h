/* Where a user's home, working folder and checkout must lie in the sandbox for their policy to keep
 * its meaning. */
#pragma once

#include "harness/policy_copy.h"

/* Adds to `root` those of the keys `home`, `workspace` and `repository` that are needed. `unmapped`
 * is the text, by path, of the files that are read at every run, and so must find their paths in
 * the sandbox.
 */
void placing_describe(PolicyCopy *copy, const cJSON *unmapped, cJSON *root);
