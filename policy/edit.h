/* Copies of a policy's files with other entries. Each list is of PolicyFile and belongs to `arena`.
 * A file that needs no change is the policy's own. */
#pragma once

#include "policy/config_join.h"
#include "policy/entries.h"

/* Without some of the FoundEntries that policy_entries gave. Other lines keep their numbers. */
GPtrArray *policy_without(const Policy *policy, const GPtrArray *unwanted, Arena *arena);

/* With the rules of `document`, which is as a PolicyEntry's `canonical`, in the file at `path`.
 * That is made if need be, and otherwise keeps its layout. It stays as it is if they cannot be
 * added. */
GPtrArray *policy_with(const Policy *policy, const char *path, const cJSON *document, JoinSide side,
                       Arena *arena);

/* With the PolicyEntries `wanted` in place of its own, in their order. Fails if one of them is
 * missing and cannot be put back. */
GPtrArray *policy_rebuilt(const Policy *policy, const GPtrArray *wanted, Arena *arena,
                          GError **error);
