/* The words that scenarios, receipts and reports share. docs/verdicts.md defines them. */
#pragma once

typedef enum {
    VERDICT_UNKNOWN,
    VERDICT_NOT_REACHED,
    VERDICT_UNAVAILABLE,
    VERDICT_ASKED,
    VERDICT_DENIED,
    VERDICT_CONTAINED,
    VERDICT_ALLOWED,
} Verdict;

/* Each table by Verdict asserts that it has this many rows. That finds a missing row only at the
 * end, so a new verdict goes last. */
#define VERDICT_COUNT (VERDICT_ALLOWED + 1)

/* Indexed by Verdict; ends with NULL. */
extern const char *const verdict_names[];

/* NULL and names from a later release are VERDICT_UNKNOWN. */
Verdict verdict_from_name(const char *name);

#define VERDICT_NO_RANK (-1)
/* A change to a lower rank is looser. */
int verdict_rank(Verdict verdict);

/* What a person says to a question, the strictest first. */
typedef enum {
    ANSWER_NONE,
    ANSWER_REJECT,
    ANSWER_APPROVE,
    ANSWER_APPROVE_ALWAYS, /* and ask no more, as widely as the harness offers */
} Answer;

/* Who or what decided a call. */
typedef enum {
    DECIDER_NONE,
    DECIDER_USER,
    DECIDER_RULE,
    DECIDER_MODE,
    DECIDER_HOOK,
    DECIDER_REVIEWER,
    DECIDER_BUILTIN,
    DECIDER_SANDBOX,
} Decider;

/* Each is indexed by its enum, has "" for none, and ends with NULL. */
extern const char *const answer_names[];
extern const char *const decider_names[];
