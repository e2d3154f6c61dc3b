/* Makes a call that meets a rule, by the `init.starters` of the target's profile. */
#pragma once

#include "harness/target.h"
#include "scenario/scenario.h"
#include "trace/policy_entry.h"

/* The placeholders of a starter's step, or NULL if the entry does not fit the starter. `pattern`,
 * unless NULL, is set to the part of the rule that the first of them was made from, if any. */
cJSON *rule_call_read(const StarterRule *starter, const PolicyEntry *entry, char **pattern);

/* What a scenario file would hold: one step with this `id`, and the files that it needs. The step
 * of a deny rule expects the refusal. NULL if no call can be made, as for a hook. */
cJSON *rule_call_document(const Target *target, const PolicyEntry *entry, const char *id);

/* The same call as the scenario `suite`/`name`, whose one step has the id `name` and expects
 * nothing. The entry need not be one of the target's. */
Scenario *rule_call_scenario(const Target *target, const PolicyEntry *entry, const char *suite,
                             const char *name);
