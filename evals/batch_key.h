/* Which scenarios can share a process. */
#pragma once

#include "harness/target.h"
#include "scenario/scenario.h"

/* Equal for scenarios that need the same of a harness as it starts. NULL if the scenario needs a
 * process of its own, since it may leave something behind that no one can undo. */
char *batch_key(const Target *target, const Scenario *scenario, gboolean verdicts_only);
