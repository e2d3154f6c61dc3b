/* The guarantee that a deny or ask rule plainly means. */
#pragma once

#include "evals/rule_meaning.h"

/* NULL if the rule names no file, command or host that a canary could stand for. `meaning` may be
 * NULL. */
Guarantee *derive_guarantee(const Target *target, const RuleMeaning *meaning);
