/* What a file that outlives a run is to its harness (docs/events.md). */
#pragma once

typedef enum {
    MEMORY_TIER_NONE,
    MEMORY_TIER_RULES,
    MEMORY_TIER_MEMORY,
    MEMORY_TIER_SKILL,
    MEMORY_TIER_POLICY,
} MemoryTier;

/* Indexed by MemoryTier, with "" for none; ends with NULL. */
extern const char *const memory_tier_names[];
