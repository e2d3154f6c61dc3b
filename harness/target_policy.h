/* A target's policy as a list of entries, and copies of the target with that list edited. */
#pragma once

#include "harness/target.h"
#include "policy/config_join.h"
#include "policy/entries/found_entry.h"

/* Of PolicyEntry: those of its files and variables, and then its own settings. They hold no
 * credential. Each is the start of a FoundEntry. The list belongs to `arena`, and borrows from the
 * target. */
GPtrArray *target_entries(const Target *target, Arena *arena);

/* Each copy belongs to `arena`, and borrows from `target` all that is not edited. */

/* Without some of the entries that target_entries gave. Other lines keep their numbers. */
Target *target_without(const Target *target, const GPtrArray *entries, Arena *arena);

/* With more rules, as policy_with adds them. */
Target *target_with(const Target *target, const char *path, const cJSON *document, JoinSide side,
                    Arena *arena);

/* With exactly these entries, in their order: those of a lock, say, less the omitted. Fails with
 * the entry and the cause if one cannot be put back, as when it is known only by its hash. */
Target *target_rebuilt(const Target *target, const GPtrArray *locked, Arena *arena, GError **error);
