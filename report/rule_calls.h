/* Ties the changes of a policy to the calls that show what they do: those that were made from the
 * changed rules (evals/lock_runs.h), and the locked steps. */
#pragma once

#include "report/diff.h"

/* The suites of `Results.rule_calls`: runs on the locked policy, and on today's. */
#define RULE_CALLS_BEFORE "rule-before"
#define RULE_CALLS_AFTER "rule-after"
/* For one target. */
#define RULE_CALLS_MAX 20

/* The name of the scenario that is made from `entry`. It depends on the locked policy too, so that
 * a run on that policy is never taken for one on another lock's. */
char *rule_calls_name(const GPtrArray *locked_entries, const PolicyEntry *entry);

/* Fills the `rule_calls` of a diff from a lock to `results`. */
void rule_calls_add_rows(Diff *diff, const Results *results);
/* For any diff, and after that if it is from a lock. Sets the `cause` of steps, and says of each
 * change whether it is `untested`. A change is looser if any of its calls or steps is. */
void rule_calls_find_causes(Diff *diff);
