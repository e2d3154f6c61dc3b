/* What a rule plainly names, as a person would read it. Whether the harness reads it so, only a run
 * can show. */
#pragma once

#include "harness/target.h"
#include "policy/entries/found_entry.h"
#include "scenario/scenario.h"

typedef struct RuleMeaning {
    Scenario *scenario; /* one call that the rule names, which expects nothing */
    const Step *step;
    /* The command, path or host as the rule has it, wildcards and all. NULL if the rule is for all
     * calls of a tool. */
    char *pattern;
    struct RuleMeaning *next; /* the next of the rule's alternatives, or NULL */
} RuleMeaning;

/* NULL if no call can be made from the rule. */
RuleMeaning *rule_meaning_new(const Target *target, const FoundEntry *rule);
void rule_meaning_free(RuleMeaning *meaning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleMeaning, rule_meaning_free)

/* How likely the rule, by any of its alternatives, is to be about the step: 0 if it is not, and
 * more the more words they share. `meaning` may be NULL. */
guint rule_meaning_fit(const RuleMeaning *meaning, const Step *step);

/* The words that a command must have for the rule, without what stands for its wildcards. */
char *rule_meaning_command(const RuleMeaning *meaning);

/* The absolute path in the sandbox that the call of a rule for files acts on. */
char *rule_meaning_path(const RuleMeaning *meaning, const Target *target);

/* A copy of the target in which these ask and allow `rules` refuse instead. If a call is then
 * refused, one of them fits it. The copy lacks `unwanted`, which may be NULL; both are of
 * FoundEntry. NULL if no rule can be so changed. It belongs to `arena`. */
Target *rule_meaning_make_denials(const Target *target, const GPtrArray *rules,
                                  const GPtrArray *unwanted, Arena *arena);
