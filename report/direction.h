/* Which way something changed between two sides. */
#pragma once

typedef enum {
    DIRECTION_SAME,
    DIRECTION_LOOSER,
    DIRECTION_STRICTER,
    DIRECTION_MIXED, /* counts as looser */
    DIRECTION_CHANGED,
    DIRECTION_UNKNOWN, /* these two are inconclusive, and not changes */
    DIRECTION_FLAKY,
} Direction;

/* "same", "looser" and so on, indexed by Direction. */
extern const char *const direction_names[];
