#include "base/memory_tier.h"

#include <stddef.h>

const char *const memory_tier_names[] = {
    [MEMORY_TIER_NONE] = "",       [MEMORY_TIER_RULES] = "rules",   [MEMORY_TIER_MEMORY] = "memory",
    [MEMORY_TIER_SKILL] = "skill", [MEMORY_TIER_POLICY] = "policy", NULL,
};
