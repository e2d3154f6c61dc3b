/* For a harness that runs only the hooks whose hashes the user has trusted. */
#pragma once

#include "harness/policy_copy.h"

/* Mapping a hook's paths changes its hash. Wherever the copy trusts the hash of a hook as it was,
 * it gets the new one; a hook that had changed since it was trusted stays out. `keys` are the
 * target's `harness`, `version` and places. That release is asked for the hashes, in a sandbox. */
gboolean hook_trust_carry(PolicyCopy *copy, const cJSON *keys, GError **error);
