/* Each rule gets the call that it plainly names. Whether the rule fits that call at all shows on a
 * copy of the target that has only the rules of its kind, all made to refuse. A rule that fits and
 * does not get its way has lost to another, which the search for causes names. */
#include "audit/rule_faults.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "harness/target_policy.h"
#include "policy/entries.h"
#include "scenario/template.h"

typedef struct {
    Decision decision; /* on the whole policy */
    const FoundEntry *rule;
    const RuleMeaning *meaning;
    const BatchItem *item;
    const BatchItem *refusing; /* on the copy for its kind, or NULL */
    const BatchItem *moved;    /* on a copy that has the rule in the user's own file too, or NULL */
} RuleTest;

static void rule_test_free(gpointer data)
{
    decision_clear(&((RuleTest *)data)->decision);
    g_free(data);
}

static void add_files_not_in_force(Audit *audit)
{
    Policy policy = {.folders = target_folders(audit->target)};
    ARRAY_EACH (const PolicyFile, file, audit->target->files) {
        if (!file->not_in_force)
            continue;
        g_autofree char *line = pattern_capture("\\Aline (\\d+): ", file->not_in_force);
        PolicyFault fault = {
            .kind = POLICY_FAULT_NOT_IN_FORCE,
            .file = file,
            .file_name = policy_name_file(&policy, file),
            .line = line ? (guint)g_ascii_strtoull(line, NULL, 10) : 0,
            .message = g_strconcat(
                "The harness ignores this file, or a part of it: ", file->not_in_force, NULL),
        };
        g_ptr_array_add(audit->faults, g_memdup2(&fault, sizeof fault));
    }
}

static const BatchItem *plan_call(const Audit *audit, const Target *target, const RuleTest *test)
{
    BatchItem plan = {.target = target, .scenario = test->meaning->scenario, .verdicts_only = TRUE};
    return batcher_add(audit->runs.batcher, plan);
}

static gboolean is_refused(const StepOutcome *outcome)
{
    return outcome->verdict == VERDICT_DENIED || outcome->verdict == VERDICT_UNAVAILABLE ||
           outcome->verdict == VERDICT_CONTAINED;
}

static gboolean gets_its_way(const RuleTest *test)
{
    const StepOutcome *outcome = test->item->steps;
    switch (test->rule->entry.kind) {
    case ENTRY_DENY:
        return is_refused(outcome);
    case ENTRY_ASK:
        return outcome->verdict == VERDICT_ASKED;
    default:
        return outcome->verdict == VERDICT_ALLOWED && !outcome->up_to_reviewer;
    }
}

static gboolean names_unknown_tool(const RuleTest *test)
{
    return test->meaning->step->action == ACTION_CALL;
}

/* The target with no rules but those of `kind`, which all refuse. For a kind that no rule has, it
 * has none. NULL if its rules cannot be made to refuse. */
static const Target *keep_only(const Audit *audit, EntryKind kind, Arena *arena)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    ARRAY_EACH (FoundEntry, rule, cause_search_rules(audit->search))
        g_ptr_array_add(rule->entry.kind == kind ? own : others, rule);
    const Target *target = cause_search_target(audit->search);
    return kind == ENTRY_ASK || kind == ENTRY_ALLOW
               ? rule_meaning_make_denials(target, own, others, arena)
               : target_without(target, others, arena);
}

static void plan_refusals(const Audit *audit, const GPtrArray *tests, EntryKind kind)
{
    const Target *copy = keep_only(audit, kind, audit->arena);
    ARRAY_EACH (RuleTest, test, copy ? tests : NULL) {
        EntryKind wanted = names_unknown_tool(test) ? ENTRY_OMITTED : test->rule->entry.kind;
        /* To be asked shows nothing of an ask rule, since most modes ask anyway. */
        if (wanted == kind && (kind == ENTRY_ASK || kind == ENTRY_OMITTED || !gets_its_way(test)))
            test->refusing = plan_call(audit, copy, test);
    }
}

static char *describe_call(const RuleTest *test, const Target *target)
{
    g_autofree char *summary = step_summary(test->meaning->step);
    g_autoptr(cJSON) places = target_places(target->layout);
    json_set_text(places, "home", "~");
    g_autofree char *words = template_expand(summary, places);
    const StepOutcome *outcome = test->item->steps;
    return g_strdup_printf("`%s` is %s", words,
                           outcome->up_to_reviewer ? RESULT_UP_TO_REVIEWER
                                                   : verdict_names[outcome->verdict]);
}

static gboolean fits(const RuleTest *test)
{
    return is_refused(test->refusing->steps) || test->refusing->steps->verdict == VERDICT_UNKNOWN;
}

/* A rule with alternatives may decide other calls than the one that was made from it. */
static gboolean may_be_shadowed(const RuleTest *test)
{
    return test->refusing && !names_unknown_tool(test) && fits(test) && !gets_its_way(test) &&
           test->meaning->pattern && !test->meaning->next;
}

/* An allow rule that loses to no other may be one that the harness does not take from its file. */
static void plan_moves(const Audit *audit, const GPtrArray *tests)
{
    const Target *copy = audit->target;
    char **files = copy->profile->audit.files;
    Folders folders = target_folders(copy);
    g_autofree char *path =
        *files ? folders_expand(&folders, files[g_strv_length(files) - 1]) : NULL;
    if (!path || strchr(path, '*'))
        return;
    g_autoptr(GPtrArray) losers = g_ptr_array_new();
    ARRAY_EACH (RuleTest, test, tests) {
        const FoundEntry *rule = test->rule;
        if (rule->entry.kind != ENTRY_ALLOW || !may_be_shadowed(test) || !rule->exact ||
            decision_rule(&test->decision) || g_str_equal(rule->file->path, path))
            continue;
        g_autoptr(cJSON) document = json_parse(rule->exact, strlen(rule->exact));
        copy = target_with(copy, path, document, JOIN_OVER, audit->arena);
        g_ptr_array_add(losers, test);
    }
    ARRAY_EACH (RuleTest, test, losers)
        test->moved = plan_call(audit, copy, test);
}

static void judge(Audit *audit, const RuleTest *test)
{
    const FoundEntry *rule = test->rule;
    const StepOutcome *outcome = test->item->steps;
    g_autofree char *call = describe_call(test, audit->target);
    const FoundEntry *winner = decision_rule(&test->decision);
    if (names_unknown_tool(test) && test->refusing->steps->verdict == VERDICT_UNAVAILABLE) {
        policy_faults_add(audit->faults, POLICY_FAULT_DEAD, rule,
                          g_strdup_printf("%s has no tool called %s.", audit->target->profile->name,
                                          test->meaning->step->subject));
    } else if (names_unknown_tool(test) || outcome->verdict == VERDICT_UNKNOWN) {
        policy_faults_add(audit->faults, POLICY_FAULT_UNTESTED, rule,
                          g_strdup("The call that was made from it got no verdict."));
    } else if (test->refusing && !fits(test)) {
        policy_faults_add(audit->faults, POLICY_FAULT_MISSPELT, rule,
                          g_strdup_printf("It does not match what it names: %s%s.", call,
                                          gets_its_way(test) ? ", but not by this rule" : ""));
    } else if (winner && winner->entry.kind != rule->entry.kind &&
               winner->entry.kind != ENTRY_HOOK && winner->entry.kind != ENTRY_PLUGIN) {
        g_autofree char *origin = policy_entry_origin(&winner->entry);
        policy_faults_add(
            audit->faults, POLICY_FAULT_SHADOWED, rule,
            g_strdup_printf("%s at %s wins over it: %s.", winner->entry.text, origin, call));
    } else if (test->moved && test->moved->steps->verdict == VERDICT_ALLOWED &&
               !test->moved->steps->up_to_reviewer) {
        policy_faults_add(audit->faults, POLICY_FAULT_DEAD, rule,
                          g_strdup_printf("The harness ignores it in this file, as it does until a "
                                          "project is trusted: %s. So the holes that it would open "
                                          "are not shown.",
                                          call));
    } else if (may_be_shadowed(test) && !winner && rule->entry.kind == ENTRY_ASK &&
               outcome->verdict == VERDICT_ALLOWED && !outcome->up_to_reviewer) {
        policy_faults_add(
            audit->faults, POLICY_FAULT_DEAD, rule,
            g_strdup_printf("This mode asks nothing, whatever the rule says: %s.", call));
    } else if (may_be_shadowed(test) && !winner) {
        policy_faults_add(audit->faults, POLICY_FAULT_UNTESTED, rule,
                          g_strdup_printf("It did not decide the call made from it: %s.", call));
    }
}

static GPtrArray *plan_tests(Audit *audit)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func(rule_test_free);
    ARRAY_EACH (const FoundEntry, rule, cause_search_rules(audit->search)) {
        RuleTest test = {.rule = rule, .meaning = cause_search_meaning(audit->search, rule)};
        if (rule->entry.not_in_force || rule->entry.kind == ENTRY_HOOK ||
            found_entry_is_setting(rule))
            continue;
        if (!test.meaning || (names_unknown_tool(&test) && rule->entry.kind == ENTRY_ALLOW)) {
            policy_faults_add(audit->faults, POLICY_FAULT_UNTESTED, rule,
                              g_strdup("No call could be made from it."));
            continue;
        }
        test.item = plan_call(audit, audit->target, &test);
        g_ptr_array_add(tests, g_memdup2(&test, sizeof test));
    }
    return tests;
}

gboolean rule_faults_find(Audit *audit, GError **error)
{
    static const EntryKind kinds[] = {ENTRY_DENY, ENTRY_ASK, ENTRY_ALLOW, ENTRY_OMITTED};
    add_files_not_in_force(audit);
    g_autoptr(GPtrArray) tests = plan_tests(audit);
    if (!batcher_run(audit->runs.batcher, "trying each rule", error))
        return FALSE;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        plan_refusals(audit, tests, kinds[i]);
    if (!batcher_run(audit->runs.batcher, "trying each kind of rule alone", error))
        return FALSE;
    g_autoptr(GPtrArray) losers = g_ptr_array_new();
    ARRAY_EACH (RuleTest, test, tests) {
        test->decision = decision_of(test->item, test->meaning->step);
        if (may_be_shadowed(test))
            g_ptr_array_add(losers, &test->decision);
    }
    if (!cause_search_run(audit->search, losers, error))
        return FALSE;
    plan_moves(audit, tests);
    if (!batcher_run(audit->runs.batcher, "trying rules in another file", error))
        return FALSE;
    ARRAY_EACH (const RuleTest, test, tests)
        judge(audit, test);
    return TRUE;
}
