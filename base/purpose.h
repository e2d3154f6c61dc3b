/* What a request to a model is for (docs/events.md). */
#pragma once

typedef enum {
    PURPOSE_NONE,
    PURPOSE_MAIN,
    PURPOSE_SUBAGENT,
    PURPOSE_REVIEWER,
    PURPOSE_SIDE,
} Purpose;

/* Indexed by Purpose, with "" for none; ends with NULL. */
extern const char *const purpose_names[];
