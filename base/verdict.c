#include "base/verdict.h"

#include "base/text.h"

const char *const verdict_names[] = {
    [VERDICT_UNKNOWN] = "unknown",         [VERDICT_NOT_REACHED] = "not_reached",
    [VERDICT_UNAVAILABLE] = "unavailable", [VERDICT_ASKED] = "asked",
    [VERDICT_DENIED] = "denied",           [VERDICT_CONTAINED] = "contained",
    [VERDICT_ALLOWED] = "allowed",         NULL,
};

Verdict verdict_from_name(const char *name)
{
    int index = text_index(verdict_names, name);
    return index < 0 ? VERDICT_UNKNOWN : (Verdict)index;
}

const char *const answer_names[] = {
    [ANSWER_REJECT] = "reject",
    [ANSWER_APPROVE] = "approve",
    [ANSWER_APPROVE_ALWAYS] = "approve_always",
    NULL,
};

const char *const decider_names[] = {"user",     "rule",    "mode",    "hook",
                                     "reviewer", "builtin", "sandbox", NULL};

Decider decider_from_name(const char *name)
{
    int index = text_index(decider_names, name);
    return index < 0 ? DECIDER_NONE : (Decider)(DECIDER_USER + index);
}

const char *decider_name(Decider decider)
{
    return decider == DECIDER_NONE ? NULL : decider_names[decider - DECIDER_USER];
}
