/* A copy of a project's policy lacks some settings and files, and has placeholders for some values.
 * The real harness gets all of them, so the lock must see an edit there too. */
#pragma once

#include "policy/entries.h"

/* Of FoundEntry: one of the kind ENTRY_OMITTED for each entry of `real_files` that `copied`, the
 * entries of `copy`, do not hold whole. Each has a hash in place of its value. */
GPtrArray *policy_omitted_entries(const Policy *copy, const GPtrArray *copied,
                                  const GPtrArray *real_files, Arena *arena);
