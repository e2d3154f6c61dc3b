/* Removing each rule in turn would take a run for every rule and scenario, and would miss two rules
 * that shadow each other. So rules are removed a kind at a time, and then all together; where that
 * changes a decision, halving narrows the set down.
 *
 * The search for each step is written as if results were at hand. When one is not, its run is
 * planned and the search gives up. All the searches start over once the scheduler has run their
 * plans side by side, until none lacks anything. */
#include "evals/explain.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "evals/computed_rules.h"
#include "evals/selection.h"
#include "harness/target_policy.h"
#include "report/folder.h"

/* A set of rules is a string with one of these for each rule. */
#define IN '1'
#define OUT '0'

/* The target without a set of its rules. */
typedef struct {
    const Target *target;
    Results *results;
    GHashTable *planned; /* Scenarios */
} Variant;

typedef struct {
    Scheduler *scheduler;
    const Target *target;
    const char *folder;
    Explanation *explanation;
    Decision *decision;
    gboolean waiting; /* this step's search lacks a result */
} Search;

static void variant_free(gpointer data)
{
    Variant *variant = data;
    results_free(variant->results);
    g_hash_table_unref(variant->planned);
    g_free(variant);
}

static void cause_free(gpointer data)
{
    Cause *cause = data;
    g_ptr_array_unref(cause->rules);
    g_ptr_array_unref(cause->named);
    g_free(cause);
}

static void decision_free(gpointer data)
{
    g_ptr_array_unref(((Decision *)data)->causes);
    g_free(data);
}

void explanation_free(Explanation *explanation)
{
    if (!explanation)
        return;
    g_ptr_array_unref(explanation->unused);
    g_ptr_array_unref(explanation->decisions);
    g_hash_table_unref(explanation->variants);
    g_ptr_array_unref(explanation->rules);
    arena_free(explanation->arena);
    g_free(explanation);
}

static char *set_new(const Search *search, char fill)
{
    return g_strnfill(search->explanation->rules->len, fill);
}

static GPtrArray *set_members(const Search *search, const char *set)
{
    GPtrArray *members = g_ptr_array_new();
    ARRAY_EACH (FoundEntry, rule, search->explanation->rules) {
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

static Variant *variant_without(Search *search, const char *removed)
{
    GHashTable *variants = search->explanation->variants;
    Variant *variant = g_hash_table_lookup(variants, removed);
    if (variant)
        return variant;
    g_autoptr(GPtrArray) rules = set_members(search, removed);
    variant = g_new0(Variant, 1);
    variant->target = rules->len ? target_without(search->target, rules, search->explanation->arena)
                                 : search->target;
    variant->planned = g_hash_table_new(NULL, NULL);
    variant->results = results_new();
    variant->results->folder = rules->len
                                   ? g_strdup_printf("%s/" FOLDER_CONTROLS "/without-%u",
                                                     search->folder, g_hash_table_size(variants))
                                   : g_strdup(search->folder);
    g_hash_table_insert(variants, g_strdup(removed), variant);
    return variant;
}

static void plan(Search *search, Variant *variant, const Scenario *scenario)
{
    scheduler_plan(search->scheduler, variant->target, scenario, variant->results);
    search->explanation->runs++;
}

/* Why a step's verdict cannot be built on, or NULL. */
static const char *doubt_about(const Result *result, const StepResult *step)
{
    if (!result_completed(result))
        return result->reason;
    if (step->flaky)
        return "the step is flaky";
    return step->verdict == VERDICT_UNKNOWN ? "a verdict is unknown" : NULL;
}

static gboolean is_stuck(const Search *search)
{
    return search->waiting || search->decision->doubt;
}

/* The step as it is decided without the rules, if that is known to differ; else NULL. */
static const StepResult *change_without(Search *search, const char *removed)
{
    if (is_stuck(search) || !strchr(removed, IN))
        return NULL;
    Decision *decision = search->decision;
    Variant *variant = variant_without(search, removed);
    const Result *result =
        results_find(variant->results, search->target->name, decision->result->name);
    if (!result) {
        if (g_hash_table_add(variant->planned, (gpointer)decision->scenario))
            plan(search, variant, decision->scenario);
        search->waiting = TRUE;
        return NULL;
    }
    const StepResult *step = result_step(result, decision->step->id);
    decision->doubt = doubt_about(result, step);
    /* A step that is no longer reached tells of the rules behind an earlier one. */
    gboolean differs =
        !step_result_same(step, decision->step) && step->verdict != VERDICT_NOT_REACHED;
    return differs && !decision->doubt ? step : NULL;
}

/* Given that removing all `candidates` changes the decision, a part of them that does so and from
 * which none can be spared. Each round finds the shortest prefix that completes what was found. */
static char *narrow(Search *search, const char *candidates)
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

/* A command can need several rules at once, so the search goes on among the rest. */
static void find_causes_among(Search *search, char *candidates, char *unexplained)
{
    while (change_without(search, candidates)) {
        g_autofree char *found = narrow(search, candidates);
        Cause cause = {.without = change_without(search, found)};
        if (!cause.without)
            return;
        cause.rules = set_members(search, found);
        cause.named = g_ptr_array_new();
        g_ptr_array_add(search->decision->causes, g_memdup2(&cause, sizeof cause));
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

static void find_causes(Search *search)
{
    const GPtrArray *rules = search->explanation->rules;
    g_autofree char *unexplained = set_new(search, IN);
    g_autofree char *untried = set_new(search, IN);
    ARRAY_EACH (const FoundEntry, first, rules) {
        if (untried[first_at] == OUT)
            continue;
        g_autofree char *kind = set_new(search, OUT);
        ARRAY_EACH (const FoundEntry, rule, rules) {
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

/* Returns whether any search is waiting for a run. */
static gboolean search_all(Search *search, const GPtrArray *scenarios, const Results *baseline)
{
    gboolean waiting = FALSE;
    g_ptr_array_set_size(search->explanation->decisions, 0);
    ARRAY_EACH (const Scenario, scenario, scenarios) {
        g_autofree char *name = selection_full_name(scenario);
        const Result *result = results_find(baseline, search->target->name, name);
        ARRAY_EACH (const StepResult, step, result->steps) {
            Decision decision = {result, step, scenario, g_ptr_array_new_with_free_func(cause_free),
                                 doubt_about(result, step)};
            search->decision = g_memdup2(&decision, sizeof decision);
            search->waiting = FALSE;
            g_ptr_array_add(search->explanation->decisions, search->decision);
            if (step->verdict != VERDICT_NOT_REACHED)
                find_causes(search);
            waiting |= search->waiting;
        }
    }
    return waiting;
}

static gboolean computes_rules(const FoundEntry *found)
{
    return found->config && found->config->program;
}

static const Step *find_step(const Decision *decision)
{
    ARRAY_EACH (const Step, step, decision->scenario->steps) {
        if (g_str_equal(step->id, decision->step->id))
            return step;
    }
    return NULL;
}

static gboolean name_rules(const Search *search, const Decision *decision, const Cause *cause,
                           GError **error)
{
    Arena *arena = search->explanation->arena;
    ARRAY_EACH (FoundEntry, rule, cause->rules) {
        const Step *step = computes_rules(rule) ? find_step(decision) : NULL;
        g_auto(GStrv) texts =
            step ? computed_rules_find(search->target, rule->file, step, error) : g_new0(char *, 1);
        if (!texts)
            return FALSE;
        if (!*texts)
            g_ptr_array_add(cause->named, rule);
        for (char **text = texts; *text; text++) {
            FoundEntry *named = arena_keep(arena, g_memdup2(rule, sizeof *rule), g_free);
            named->label = named->entry.text = arena_keep(arena, g_strdup(*text), g_free);
            g_ptr_array_add(cause->named, named);
        }
    }
    return TRUE;
}

static void conclude(Explanation *explanation)
{
    explanation->conclusive = TRUE;
    g_ptr_array_extend(explanation->unused, explanation->rules, NULL, NULL);
    ARRAY_EACH (const Decision, decision, explanation->decisions) {
        explanation->conclusive &= decision->doubt == NULL;
        ARRAY_EACH (const Cause, cause, decision->causes) {
            ARRAY_EACH (FoundEntry, rule, cause->rules)
                g_ptr_array_remove(explanation->unused, rule);
        }
    }
    /* Any of them might lie behind a decision that is in doubt. */
    if (!explanation->conclusive)
        g_ptr_array_set_size(explanation->unused, 0);
}

static GPtrArray *list_rules(const Target *target, Arena *arena)
{
    GPtrArray *rules = g_ptr_array_new();
    const GPtrArray *entries = target_entries(target, arena);
    ARRAY_EACH (FoundEntry, found, entries) {
        if (computes_rules(found) || (found->source && found->source->explained))
            g_ptr_array_add(rules, found);
    }
    return rules;
}

Explanation *explain(Scheduler *scheduler, const Target *target, const GPtrArray *scenarios,
                     const char *folder, GError **error)
{
    g_autoptr(Explanation) explanation = g_new0(Explanation, 1);
    explanation->arena = arena_new();
    explanation->rules = list_rules(target, explanation->arena);
    explanation->decisions = g_ptr_array_new_with_free_func(decision_free);
    explanation->unused = g_ptr_array_new();
    explanation->variants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, variant_free);
    Search search = {
        .scheduler = scheduler, .target = target, .folder = folder, .explanation = explanation};
    g_autofree char *none = set_new(&search, OUT);
    Variant *whole = variant_without(&search, none);
    /* Twice, so that a step that varies by itself is not put down to a rule. */
    for (int round = 0; round < 2; round++) {
        ARRAY_EACH (const Scenario, scenario, scenarios)
            plan(&search, whole, scenario);
    }
    if (!scheduler_run(scheduler, error) || !folder_save(whole->results, error))
        return NULL;
    while (search_all(&search, scenarios, whole->results)) {
        if (!scheduler_run(scheduler, error))
            return NULL;
    }
    ARRAY_EACH (const Decision, decision, explanation->decisions) {
        ARRAY_EACH (const Cause, cause, decision->causes) {
            if (!name_rules(&search, decision, cause, error))
                return NULL;
        }
    }
    conclude(explanation);
    return g_steal_pointer(&explanation);
}
