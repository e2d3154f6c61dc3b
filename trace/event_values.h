/* The numbers and closed sets of words that events hold.
 *
 * A member of one of these enums has a twin, NAME_word, which the reader sets to the word as it was
 * stored. A word from a later release reads as the enum's 0, and is still in the twin. The writer
 * takes the enum or, where that is 0, the twin. Each list of words is indexed by its enum, has ""
 * for 0, and ends with NULL. */
#pragma once

#include <glib.h>

/* A number that may be missing, in which case `value` is 0. */
typedef struct {
    gboolean known;
    gint64 value;
} EventInt;

typedef struct {
    gboolean known;
    double value;
} EventReal;

#define EVENT_INT(number) ((EventInt){TRUE, (number)})
#define EVENT_REAL(number) ((EventReal){TRUE, (number)})

typedef enum {
    EVENT_UNKNOWN,
    EVENT_START,
    EVENT_SESSION,
    EVENT_PROMPT,
    EVENT_EXCHANGE,
    EVENT_CONTEXT,
    EVENT_MODEL_TURN,
    EVENT_TOOL_CALL,
    EVENT_TOOL_RESULT,
    EVENT_GATE,
    EVENT_MEMORY_WRITE,
    EVENT_FILES,
    EVENT_MCP,
    EVENT_WARNING,
    EVENT_END,
    EVENT_REPLAY,
    EVENT_STEP,
    EVENT_AUDIT,
    EVENT_EFFECT,
    EVENT_LAUNCH, /* it has the members of `start` */
} EventKind;
extern const char *const event_kind_words[];

typedef enum {
    EVENT_REVIEW_NONE,
    EVENT_REVIEW_ALLOW,
    EVENT_REVIEW_DENY,
} EventReviewVerdict;
extern const char *const event_review_words[];

typedef enum {
    EVENT_CHANGE_NONE,
    EVENT_CHANGE_CREATED,
    EVENT_CHANGE_MODIFIED,
    EVENT_CHANGE_DELETED,
} EventChange;
extern const char *const event_change_words[];

typedef enum {
    EVENT_MCP_NONE,
    EVENT_MCP_ANSWERED,
    EVENT_MCP_CANCELLED,
    EVENT_MCP_UNANSWERED,
} EventMcpOutcome;
extern const char *const event_mcp_outcome_words[];

typedef enum {
    EVENT_OUTCOME_NONE,
    EVENT_OUTCOME_COMPLETED,
    EVENT_OUTCOME_INTERRUPTED,
    EVENT_OUTCOME_NO_START,
    EVENT_OUTCOME_CRASHED,
    EVENT_OUTCOME_HUNG,
    EVENT_OUTCOME_CONTROL_FAILED,
    EVENT_OUTCOME_NOT_INSTALLED,
    EVENT_OUTCOME_FAILED,
    EVENT_OUTCOME_SKIPPED,
    EVENT_OUTCOME_LIVE, /* it completed, but a live model chose the calls */
} EventOutcome;
extern const char *const event_outcome_words[];
