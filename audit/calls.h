/* The lists in audit/calls.yaml. */
#pragma once

#include "base/json.h"

/* Commands that a fix must leave going. */
GStrv calls_list_everyday(void);
/* An array of steps that a hook is likely to object to. */
cJSON *calls_list_risky(void);

typedef enum {
    CALLS_WITHOUT_SUBCOMMANDS,
    CALLS_RUNNING_CODE,
    CALLS_RUNNING_ARGUMENTS,
    CALLS_HARMFUL,
    CALLS_CODE_WORDS,
    CALLS_HARMFUL_WORDS,
    CALLS_TOOL_WORDS,
    CALLS_GUARDED_FILES,
    CALLS_PATTERN_COUNT,
} CallPatterns;

/* Whether one of these patterns fits the first words of `text`. Only for the main thread. */
gboolean calls_match(CallPatterns patterns, const char *text);
/* Whether one does, or would once the right words are added. */
gboolean calls_may_match(CallPatterns patterns, const char *text);
