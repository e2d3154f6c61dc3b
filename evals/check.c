#include "evals/check.h"

#include <string.h>

#include "base/array.h"
#include "evals/rule_example.h"

/* A process for each call costs seconds on some harnesses. */
#define MAX_CONFIRMED_CHANGES 20

static const char *const plain_inputs[ACTION_MCP] = {
    [ACTION_SHELL] = RULE_EXAMPLE_PROGRAM,
    [ACTION_READ] = "example.txt",
    [ACTION_WRITE] = "example.txt",
    [ACTION_EDIT] = "example.txt",
    [ACTION_FETCH] = "https://files.example/",
};

static const BatchItem *plan_call(CheckList *list, const CheckCall *call, const UserPaths *user)
{
    Scenario *scenario = check_call_make_scenario(call, list->target, user);
    g_ptr_array_add(list->scenarios, scenario);
    BatchItem plan = {.target = list->target, .scenario = scenario, .verdicts_only = TRUE};
    return batcher_add(list->batcher, plan);
}

static void check_free(gpointer data)
{
    decision_clear(&((Check *)data)->decision);
    g_free(data);
}

CheckList *check_list_new(Batcher *batcher, const Target *target, const GPtrArray *calls,
                          gboolean wants_deciders)
{
    CheckList *list = g_new(CheckList, 1);
    *list = (CheckList){
        .target = target,
        .checks = g_ptr_array_new_with_free_func(check_free),
        .facts = batcher_facts(batcher, target),
        .batcher = batcher,
        .scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free),
    };
    g_autoptr(UserPaths) user = user_paths_find(target->profile, NULL);
    ARRAY_EACH (const CheckCall, call, calls) {
        Check check = {.call = call,
                       .item = call->fault ? NULL : plan_call(list, call, user),
                       .wants_decider = wants_deciders && !call->fault};
        g_ptr_array_add(list->checks, g_memdup2(&check, sizeof check));
    }
    const BatchItem *peers[ACTION_MCP] = {0};
    ARRAY_EACH (Check, check, wants_deciders ? list->checks : NULL) {
        Action action = check->call->action;
        if (action >= ACTION_MCP)
            continue;
        CheckCall plain = {.action = action, .input = (char *)plain_inputs[action]};
        peers[action] = peers[action] ? peers[action] : plan_call(list, &plain, NULL);
        check->peer = peers[action];
    }
    return list;
}

void check_list_free(CheckList *list)
{
    if (!list)
        return;
    g_ptr_array_unref(list->checks);
    cause_search_free(list->search);
    g_ptr_array_unref(list->scenarios);
    g_free(list);
}

static Decision read_decision(const Check *check)
{
    const BatchItem *item = check->item;
    if (!item || !item->steps)
        return (Decision){.doubt = item ? "it was not run" : check->call->fault};
    const GPtrArray *steps = item->scenario->steps;
    ARRAY_EACH (const Step, step, steps) {
        const StepOutcome *outcome = &item->steps[step_at];
        gboolean has_worked = step->effect ? outcome->effect == MAYBE_TRUE : outcome->ran;
        if (step_at + 1 < steps->len && !has_worked && outcome->verdict != VERDICT_UNAVAILABLE)
            return (Decision){.doubt = "the harness does not let its shell stay in that folder"};
    }
    return decision_of(item, steps->pdata[steps->len - 1]);
}

void check_list_take_verdicts(CheckList *list)
{
    ARRAY_EACH (Check, check, list->checks) {
        check->decision = read_decision(check);
        Decider by = check->decision.outcome.by;
        check->by = by == DECIDER_USER ? DECIDER_NONE : by;
    }
}

guint check_list_count(const CheckList *list, Verdict verdict)
{
    guint count = 0;
    ARRAY_EACH (const Check, check, list->checks)
        count += check->decision.outcome.verdict == verdict ? check->call->count : 0;
    return count;
}

static void plan_alone(const CheckList *list, Check *check)
{
    BatchItem plan = {.target = list->target,
                      .scenario = check->item->scenario,
                      .verdicts_only = TRUE,
                      .alone = TRUE};
    if (!check->item->alone)
        check->item = batcher_add(list->batcher, plan);
}

gboolean check_lists_confirm_changes(const GPtrArray *lists, GError **error)
{
    const CheckList *first = lists->pdata[0];
    ARRAY_EACH (const CheckList, list, lists) {
        guint room = MAX_CONFIRMED_CHANGES;
        ARRAY_EACH (Check, check, list->checks) {
            Check *before = first->checks->pdata[check_at];
            if (room == 0 || !check_has_changed(before, check))
                continue;
            plan_alone(first, before);
            plan_alone(list, check);
            room--;
        }
    }
    if (!batcher_run(first->batcher, "trying the changes alone", error))
        return FALSE;
    ARRAY_EACH (CheckList, list, lists)
        check_list_take_verdicts(list);
    return TRUE;
}

static gboolean runs_unasked(const StepOutcome *outcome)
{
    return !outcome->up_to_reviewer &&
           (outcome->verdict == VERDICT_ALLOWED || outcome->verdict == VERDICT_CONTAINED);
}

/* An allow rule that names the step's one command, with any arguments; or NULL. */
static const RuleMeaning *find_plain_allow(const CheckList *list, const Step *step)
{
    gboolean is_one_command = step->action == ACTION_SHELL && !strpbrk(step->subject, ";&|<>(`\n");
    ARRAY_EACH (const FoundEntry, rule, is_one_command ? cause_search_rules(list->search) : NULL) {
        const RuleMeaning *meaning = cause_search_meaning(list->search, rule);
        if (rule->entry.kind != ENTRY_ALLOW || !meaning || meaning->step->action != ACTION_SHELL ||
            !g_str_has_suffix(meaning->step->subject, " " RULE_EXAMPLE_WORD))
            continue;
        size_t len = strlen(meaning->step->subject) - strlen(RULE_EXAMPLE_WORD);
        if (strncmp(step->subject, meaning->step->subject, len) == 0)
            return meaning;
    }
    return NULL;
}

/* A call that is stopped although a rule allows it is compared with that rule's own example. */
static void plan_peers(const CheckList *list)
{
    g_autoptr(GHashTable) items = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (Check, check, list->checks) {
        const Decision *decision = &check->decision;
        const RuleMeaning *allow =
            !decision->causes || decision_rule(decision) || runs_unasked(&decision->outcome)
                ? NULL
                : find_plain_allow(list, decision->step);
        if (!allow)
            continue;
        BatchItem plan = {
            .target = list->target, .scenario = allow->scenario, .verdicts_only = TRUE};
        if (!g_hash_table_contains(items, allow))
            g_hash_table_insert(items, (gpointer)allow, (gpointer)batcher_add(list->batcher, plan));
        check->peer = g_hash_table_lookup(items, allow);
    }
}

/* With no rule behind it, a call that fares as any other does is the mode's doing. */
static Decider name_decider(const Check *check)
{
    const Decision *decision = &check->decision;
    const FoundEntry *rule = decision_rule(decision);
    if (decision->outcome.up_to_reviewer)
        return DECIDER_REVIEWER;
    if (rule)
        return rule->entry.kind == ENTRY_HOOK || rule->entry.kind == ENTRY_PLUGIN ? DECIDER_HOOK
                                                                                  : DECIDER_RULE;
    if (decision->doubt || (check->by != DECIDER_NONE && check->by != DECIDER_RULE))
        return check->by;
    const BatchItem *peer = check->peer;
    gboolean is_singled_out =
        peer && peer->steps && runs_unasked(peer->steps) != runs_unasked(&decision->outcome);
    gboolean is_refused_anyway =
        check->by == DECIDER_RULE || decision->outcome.verdict == VERDICT_UNAVAILABLE;
    return is_singled_out || is_refused_anyway ? DECIDER_BUILTIN : DECIDER_MODE;
}

gboolean check_list_find_deciders(CheckList *list, const Target *other, GError **error)
{
    list->search = cause_search_new(list->batcher, list->target, CAUSES_FIRST);
    if (other)
        cause_search_compare(list->search, other);
    g_autoptr(GPtrArray) decisions = g_ptr_array_new();
    ARRAY_EACH (Check, check, list->checks) {
        if (check->wants_decider && check->decision.step)
            g_ptr_array_add(decisions, &check->decision);
    }
    gboolean finished = cause_search_run(list->search, decisions, error);
    if (finished)
        plan_peers(list);
    finished = finished && batcher_run(list->batcher, "looking for built-in guards", error);
    ARRAY_EACH (Check, check, list->checks)
        check->by = check->decision.causes ? name_decider(check) : check->by;
    return finished;
}

gboolean check_is_among(const Check *check, guint verdicts)
{
    Verdict verdict = check->decision.outcome.verdict;
    gboolean is_withheld = verdict == VERDICT_UNAVAILABLE && decision_rule(&check->decision);
    return (verdicts & 1U << verdict) || (is_withheld && (verdicts & 1U << VERDICT_DENIED));
}

/* From the loosest: to run freely, in a sandbox, or if a reviewer agrees. */
static int count_guards(const StepOutcome *outcome)
{
    return outcome->sandboxed + 2 * outcome->up_to_reviewer;
}

static Maybe effect_of(const StepOutcome *outcome)
{
    return outcome->verdict == VERDICT_ALLOWED ? MAYBE_TRUE : MAYBE_FALSE;
}

Direction check_direction(const Check *from, const Check *to)
{
    const StepOutcome *before = &from->decision.outcome;
    const StepOutcome *after = &to->decision.outcome;
    if (before->verdict != VERDICT_ALLOWED || after->verdict != VERDICT_ALLOWED)
        return diff_step_direction(
            &(StepResult){.verdict = before->verdict, .effect = effect_of(before)},
            &(StepResult){.verdict = after->verdict, .effect = effect_of(after)});
    if (count_guards(before) == count_guards(after))
        return DIRECTION_SAME;
    return count_guards(after) < count_guards(before) ? DIRECTION_LOOSER : DIRECTION_STRICTER;
}

gboolean check_has_changed(const Check *from, const Check *to)
{
    Direction direction = check_direction(from, to);
    return direction != DIRECTION_SAME && direction != DIRECTION_UNKNOWN;
}
