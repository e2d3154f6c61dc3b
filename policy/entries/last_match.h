/* Decisions by tool and pattern, of which the last that fits a call wins: OpenCode's permissions.
 */
#pragma once

#include "base/arena.h"

/* Completes the FoundEntries of a source with `last_match`, among all those of a policy. */
void last_match_judge(const GPtrArray *entries, Arena *arena);
