/* Has a harness list the rules that a policy file computes, as with a loop. */
#pragma once

#include "harness/target.h"

/* The target with each such file written out as plain rules, which keep the lines that made them.
 * A file stays as it is if the harness does not list its rules. The target is installed, and the
 * copy belongs to `arena`. */
const Target *computed_rules_expand(const Target *target, Arena *arena);
