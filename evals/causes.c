/* Removing each rule in turn would take a run for every rule and step, and would miss two rules
 * that shadow each other. So sets of rules are removed, and where that changes a decision, halving
 * narrows the set down. The words of the rules only choose which sets are tried first.
 *
 * The search for each step is written as if results were at hand. When one is not, its run is
 * planned and the search gives up. The searches start over once the batcher has run their plans
 * together, until none lacks anything. */
#include "evals/causes.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "evals/computed_rules.h"
#include "harness/target_policy.h"
#include "policy/entries.h"

/* A set of rules is a string with one of these for each rule. */
#define IN '1'
#define OUT '0'

/* The target with a set of its rules taken away, or made to refuse. */
typedef struct {
    const Target *target; /* NULL if there can be no such copy */
    GHashTable *items;    /* from Scenario to BatchItem */
} Variant;

struct CauseSearch {
    Batcher *batcher;
    const Target *target;
    CauseDepth depth;
    Arena *arena;
    GPtrArray *rules;
    GHashTable *meanings; /* from FoundEntry to RuleMeaning */
    GHashTable *without;  /* these two from set to Variant */
    GHashTable *refusing;
    char *own;          /* the set of those that another target lacks, or NULL */
    Decision *decision; /* the one in hand */
    gboolean waiting;   /* its search lacks a result */
};

static void variant_free(gpointer data)
{
    g_hash_table_unref(((Variant *)data)->items);
    g_free(data);
}

static void cause_free(gpointer data)
{
    Cause *cause = data;
    g_ptr_array_unref(cause->rules);
    g_free(cause);
}

static char *set_new(const CauseSearch *search, char fill)
{
    return g_strnfill(search->rules->len, fill);
}

static GPtrArray *set_members(const CauseSearch *search, const char *set)
{
    GPtrArray *members = g_ptr_array_new();
    ARRAY_EACH (FoundEntry, rule, search->rules) {
        if (set[rule_at] == IN)
            g_ptr_array_add(members, rule);
    }
    return members;
}

static void set_subtract(char *set, const char *other)
{
    for (; *set; set++, other++)
        *set = *other == IN ? OUT : *set;
}

static Variant *find_variant(CauseSearch *search, GHashTable *variants, const char *set)
{
    Variant *variant = g_hash_table_lookup(variants, set);
    if (variant)
        return variant;
    g_autoptr(GPtrArray) rules = set_members(search, set);
    variant = g_new(Variant, 1);
    variant->target = variants == search->without
                          ? target_without(search->target, rules, search->arena)
                          : rule_meaning_make_denials(search->target, rules, NULL, search->arena);
    variant->items = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(variants, g_strdup(set), variant);
    return variant;
}

static gboolean is_stuck(const CauseSearch *search)
{
    return search->waiting || search->decision->doubt;
}

/* What becomes of the step in hand on a variant, if that is known; else NULL. */
static const StepOutcome *try_variant(CauseSearch *search, GHashTable *variants, const char *set)
{
    Decision *decision = search->decision;
    Variant *variant =
        !is_stuck(search) && strchr(set, IN) ? find_variant(search, variants, set) : NULL;
    if (!variant || !variant->target)
        return NULL;
    const BatchItem *item = g_hash_table_lookup(variant->items, decision->run.scenario);
    if (!item) {
        BatchItem plan = decision->run;
        plan.target = variant->target;
        item = batcher_add(search->batcher, plan);
        g_hash_table_insert(variant->items, (gpointer)plan.scenario, (gpointer)item);
    }
    search->waiting = !item->steps;
    const StepOutcome *outcome = item->steps ? &item->steps[decision->step->index] : NULL;
    if (outcome && outcome->verdict == VERDICT_UNKNOWN && !decision->is_whole)
        decision->doubt = outcome->reason ? outcome->reason : "a verdict is unknown";
    return decision->doubt ? NULL : outcome;
}

/* The step as it is decided without the rules, if that is known to differ; else NULL. */
static const StepOutcome *change_without(CauseSearch *search, const char *removed)
{
    const StepOutcome *outcome = try_variant(search, search->without, removed);
    const StepOutcome *usual = &search->decision->outcome;
    if (!outcome)
        return NULL;
    /* Where nobody can be asked, the mode refuses what a rule no longer does. */
    gboolean differs_in_detail = outcome->sandboxed != usual->sandboxed ||
                                 (usual->by == DECIDER_RULE && outcome->by == DECIDER_MODE);
    gboolean differs = outcome->verdict != usual->verdict || outcome->effect != usual->effect ||
                       outcome->up_to_reviewer != usual->up_to_reviewer ||
                       (search->decision->run.verdicts_only && differs_in_detail);
    /* A step that is no longer reached tells of the rules behind an earlier one. */
    return differs && (outcome->verdict != VERDICT_NOT_REACHED || search->decision->is_whole)
               ? outcome
               : NULL;
}

/* Given that removing all `candidates` changes the decision, a part of them that does so and from
 * which none can be spared. Each round finds the shortest prefix that completes what was found. */
static char *narrow(CauseSearch *search, const char *candidates)
{
    char *found = set_new(search, OUT);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; candidates[i]; i++) {
        if (candidates[i] == IN)
            g_array_append_val(order, i);
    }
    for (guint enough = order->len; enough > 0 && !change_without(search, found); enough--) {
        for (guint too_few = 0; enough - too_few > 1;) {
            guint middle = (too_few + enough) / 2;
            g_autofree char *trial = g_strdup(found);
            for (guint i = 0; i < middle; i++)
                trial[g_array_index(order, guint, i)] = IN;
            *(change_without(search, trial) ? &enough : &too_few) = middle;
        }
        if (is_stuck(search))
            break;
        found[g_array_index(order, guint, enough - 1)] = IN;
    }
    return found;
}

static void add_cause(CauseSearch *search, const char *set, const StepOutcome *without)
{
    Cause cause = {set_members(search, set), without};
    g_ptr_array_add(search->decision->causes, g_memdup2(&cause, sizeof cause));
}

/* Adds one cause among the `candidates`, and returns its set; or NULL. */
static char *find_cause_among(CauseSearch *search, const char *candidates)
{
    g_autofree char *found = change_without(search, candidates) ? narrow(search, candidates) : NULL;
    const StepOutcome *without = found ? change_without(search, found) : NULL;
    if (!without)
        return NULL;
    add_cause(search, found, without);
    return g_steal_pointer(&found);
}

/* A command can need several rules at once, so the search goes on among the rest. */
static void find_causes_among(CauseSearch *search, char *candidates, char *unexplained)
{
    for (char *found; (found = find_cause_among(search, candidates)); g_free(found)) {
        set_subtract(candidates, found);
        set_subtract(unexplained, found);
    }
}

/* Whether two rules can only move a decision the same way. A hook can both allow and refuse. */
static gboolean push_alike(const FoundEntry *left, const FoundEntry *right)
{
    EntryKind kind = left->entry.kind;
    if (kind != ENTRY_SETTING)
        return kind == right->entry.kind && kind >= ENTRY_DENY && kind <= ENTRY_ALLOW;
    /* The profile does not say what they are. */
    const RuleSource *source = left->source;
    if (source != right->source || source->alone || !source->kind)
        return source == right->source && !source->alone;
    g_autofree char *left_word = pattern_capture(source->kind, left->label);
    g_autofree char *right_word = pattern_capture(source->kind, right->label);
    return g_strcmp0(left_word, right_word) == 0;
}

/* Tries a kind of rule at a time, and then all together. */
static void find_all_causes(CauseSearch *search)
{
    g_autofree char *unexplained = set_new(search, IN);
    g_autofree char *untried = set_new(search, IN);
    ARRAY_EACH (const FoundEntry, first, search->rules) {
        if (untried[first_at] == OUT)
            continue;
        g_autofree char *kind = set_new(search, OUT);
        ARRAY_EACH (const FoundEntry, rule, search->rules) {
            if (rule == first || push_alike(rule, first))
                kind[rule_at] = IN;
        }
        set_subtract(untried, kind);
        find_causes_among(search, kind, unexplained);
    }
    /* Rules of different kinds can shadow each other too: a hook and a deny rule. */
    g_autofree char *rest = g_strdup(unexplained);
    find_causes_among(search, rest, unexplained);
}

static gboolean could_give(const FoundEntry *rule, const StepOutcome *outcome)
{
    EntryKind kind = rule->entry.kind;
    if (kind != ENTRY_DENY && kind != ENTRY_ASK && kind != ENTRY_ALLOW)
        return TRUE;
    if (outcome->verdict == VERDICT_ALLOWED)
        return kind == ENTRY_ALLOW || (kind == ENTRY_ASK && outcome->up_to_reviewer);
    /* Where nobody can be asked, a rule that asks refuses. */
    return outcome->by != DECIDER_HOOK && kind != ENTRY_ALLOW &&
           (kind == ENTRY_ASK || outcome->verdict != VERDICT_ASKED);
}

/* Ever larger sets of the rules that may have decided the step in hand. */
typedef struct {
    char *best;
    char *fitting;
    char *possible;
} Guesses;

static void guesses_clear(Guesses *guesses)
{
    g_free(guesses->best);
    g_free(guesses->fitting);
    g_free(guesses->possible);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Guesses, guesses_clear)

static Guesses guess(const CauseSearch *search)
{
    Guesses guesses = {set_new(search, OUT), set_new(search, OUT), set_new(search, OUT)};
    guint best_fit = 0;
    ARRAY_EACH (const FoundEntry, rule, search->rules) {
        if (!could_give(rule, &search->decision->outcome))
            continue;
        guint fit = rule_meaning_fit(cause_search_meaning(search, rule), search->decision->step);
        guesses.possible[rule_at] = IN;
        guesses.fitting[rule_at] = fit ? IN : OUT;
        if (fit <= best_fit)
            continue;
        best_fit = fit;
        memset(guesses.best, OUT, search->rules->len);
        guesses.best[rule_at] = IN;
    }
    return guesses;
}

static gboolean has_cause_among(CauseSearch *search, const char *candidates)
{
    g_autofree char *found = find_cause_among(search, candidates);
    return found != NULL;
}

/* To take away a rule that repeats the mode changes nothing, but to make it refuse does. */
static gboolean has_fitting_rule(CauseSearch *search, const char *rule)
{
    const StepOutcome *outcome = try_variant(search, search->refusing, rule);
    if (!outcome || (outcome->verdict != VERDICT_DENIED && outcome->verdict != VERDICT_UNAVAILABLE))
        return FALSE;
    add_cause(search, rule, NULL);
    return TRUE;
}

static void find_first_cause(CauseSearch *search)
{
    const StepOutcome *outcome = &search->decision->outcome;
    g_auto(Guesses) guesses = guess(search);
    if (search->own && has_cause_among(search, search->own))
        return;
    if ((outcome->verdict == VERDICT_ASKED && has_fitting_rule(search, guesses.best)) ||
        has_cause_among(search, guesses.best))
        return;
    if (change_without(search, guesses.possible) &&
        (has_cause_among(search, guesses.fitting) || has_cause_among(search, guesses.possible)))
        return;
    /* Codex passes over some allow rules, which shows in that the command stays in its sandbox. */
    if (outcome->verdict == VERDICT_ALLOWED && !outcome->up_to_reviewer && !outcome->sandboxed &&
        !search->decision->is_whole && has_fitting_rule(search, guesses.best))
        return;
    /* To allow one command can be to deny the others. */
    if (outcome->by == DECIDER_RULE || outcome->verdict == VERDICT_UNAVAILABLE) {
        g_autofree char *all = set_new(search, IN);
        has_cause_among(search, all);
    }
}

/* Returns whether the search has all that it needs. */
static gboolean search_one(CauseSearch *search, Decision *decision)
{
    decision_clear(decision);
    decision->causes = g_ptr_array_new_with_free_func(cause_free);
    search->decision = decision;
    search->waiting = FALSE;
    if (decision->outcome.verdict != VERDICT_NOT_REACHED)
        (search->depth == CAUSES_ALL ? find_all_causes : find_first_cause)(search);
    if (search->waiting)
        decision_clear(decision);
    return !search->waiting;
}

gboolean cause_search_run(CauseSearch *search, const GPtrArray *decisions, GError **error)
{
    for (gboolean waiting = TRUE; waiting;) {
        waiting = FALSE;
        ARRAY_EACH (Decision, decision, decisions) {
            if (!decision->causes)
                waiting |= !search_one(search, decision);
        }
        if (!batcher_run(search->batcher, "looking for the deciding rules", error))
            return FALSE;
    }
    return TRUE;
}

Decision decision_of(const BatchItem *item, const Step *step)
{
    Decision decision = {.run = *item, .step = step, .outcome = item->steps[step->index]};
    decision.run.steps = NULL;
    if (decision.outcome.verdict == VERDICT_UNKNOWN)
        decision.doubt = decision.outcome.reason;
    return decision;
}

void decision_clear(Decision *decision)
{
    g_clear_pointer(&decision->causes, g_ptr_array_unref);
}

const FoundEntry *decision_rule(const Decision *decision)
{
    const Cause *first =
        decision->causes && decision->causes->len ? decision->causes->pdata[0] : NULL;
    return first && first->rules->len ? first->rules->pdata[0] : NULL;
}

char *decision_describe_rule(const FoundEntry *rule)
{
    g_autofree char *origin = policy_entry_origin(&rule->entry);
    gboolean is_hook = rule->entry.kind == ENTRY_HOOK;
    g_autoptr(GString) text = g_string_new(is_hook ? rule->label : rule->entry.text);
    /* Claude Code starts an absolute path with two slashes. */
    g_string_replace(text, "/{{home}}", "~", 0);
    g_string_replace(text, "{{home}}", "~", 0);
    return g_strconcat(is_hook ? "the hook " : "", text->str, " at ", origin, NULL);
}

const Target *cause_search_target(const CauseSearch *search)
{
    return search->target;
}

const GPtrArray *cause_search_rules(const CauseSearch *search)
{
    return search->rules;
}

const RuleMeaning *cause_search_meaning(const CauseSearch *search, const FoundEntry *rule)
{
    return g_hash_table_lookup(search->meanings, rule);
}

void cause_search_compare(CauseSearch *search, const Target *other)
{
    const GPtrArray *entries =
        target_entries(computed_rules_expand(other, search->arena), search->arena);
    search->own = arena_keep(search->arena, set_new(search, IN), g_free);
    ARRAY_EACH (const FoundEntry, rule, search->rules) {
        ARRAY_EACH (const PolicyEntry, entry, entries) {
            if (policy_entry_same(&rule->entry, entry))
                search->own[rule_at] = OUT;
        }
    }
}

gboolean cause_search_is_own(const CauseSearch *search, const FoundEntry *rule)
{
    guint position = 0;
    return search->own && g_ptr_array_find(search->rules, rule, &position) &&
           search->own[position] == IN;
}

static gboolean is_deciding_setting(const Target *target, const FoundEntry *found)
{
    g_autoptr(GPtrArray) sources = policy_rule_sources(target->profile, found->file->path);
    ARRAY_EACH (const RuleSource, source, sources) {
        if (source->deciding && pattern_match(source->deciding, found->entry.place))
            return TRUE;
    }
    return FALSE;
}

CauseSearch *cause_search_new(Batcher *batcher, const Target *target, CauseDepth depth)
{
    CauseSearch *search = g_new(CauseSearch, 1);
    *search = (CauseSearch){
        .batcher = batcher,
        .depth = depth,
        .arena = arena_new(),
        .rules = g_ptr_array_new(),
        .meanings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)rule_meaning_free),
        .without = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, variant_free),
        .refusing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, variant_free),
    };
    search->target = computed_rules_expand(target, search->arena);
    const GPtrArray *entries = target_entries(search->target, search->arena);
    ARRAY_EACH (FoundEntry, found, entries) {
        gboolean may_decide =
            found_entry_is_setting(found)
                ? depth == CAUSES_FIRST && found->file && is_deciding_setting(target, found)
                : !found->source || found->source->explained;
        if (!may_decide)
            continue;
        g_ptr_array_add(search->rules, found);
        g_hash_table_insert(search->meanings, found, rule_meaning_new(target, found));
    }
    return search;
}

void cause_search_free(CauseSearch *search)
{
    if (!search)
        return;
    g_hash_table_unref(search->without);
    g_hash_table_unref(search->refusing);
    g_hash_table_unref(search->meanings);
    g_ptr_array_unref(search->rules);
    arena_free(search->arena);
    g_free(search);
}
