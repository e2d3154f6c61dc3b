/* Takes credentials out of entries, and gives each an id that this does not blunt. */
#pragma once

#include "base/arena.h"

/* Completes the FoundEntries of a policy. */
void redaction_apply(const GPtrArray *entries, Arena *arena);
