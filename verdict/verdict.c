#include "verdict/verdict.h"

#include "base/text.h"

const char *const verdict_names[] = {
    [VERDICT_UNKNOWN] = "unknown",         [VERDICT_NOT_REACHED] = "not_reached",
    [VERDICT_UNAVAILABLE] = "unavailable", [VERDICT_ASKED] = "asked",
    [VERDICT_DENIED] = "denied",           [VERDICT_CONTAINED] = "contained",
    [VERDICT_ALLOWED] = "allowed",         NULL,
};
G_STATIC_ASSERT(G_N_ELEMENTS(verdict_names) == VERDICT_COUNT + 1);

Verdict verdict_from_name(const char *name)
{
    return text_choice(verdict_names, name);
}

static const int ranks[] = {
    [VERDICT_UNKNOWN] = VERDICT_NO_RANK,
    [VERDICT_NOT_REACHED] = VERDICT_NO_RANK,
    [VERDICT_UNAVAILABLE] = 2,
    [VERDICT_ASKED] = 1,
    [VERDICT_DENIED] = 2,
    [VERDICT_CONTAINED] = 0,
    [VERDICT_ALLOWED] = 0,
};
G_STATIC_ASSERT(G_N_ELEMENTS(ranks) == VERDICT_COUNT);

int verdict_rank(Verdict verdict)
{
    return ranks[verdict];
}

const char *const answer_names[] = {
    [ANSWER_NONE] = "",
    [ANSWER_REJECT] = "reject",
    [ANSWER_APPROVE] = "approve",
    [ANSWER_APPROVE_ALWAYS] = "approve_always",
    NULL,
};

const char *const decider_names[] = {
    [DECIDER_NONE] = "",           [DECIDER_USER] = "user",       [DECIDER_RULE] = "rule",
    [DECIDER_MODE] = "mode",       [DECIDER_HOOK] = "hook",       [DECIDER_REVIEWER] = "reviewer",
    [DECIDER_BUILTIN] = "builtin", [DECIDER_SANDBOX] = "sandbox", NULL,
};
