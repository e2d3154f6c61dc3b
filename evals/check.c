#include "evals/check.h"

#include <string.h>

#include "base/array.h"
#include "evals/rule_example.h"
#include "policy/user_paths.h"

#define FILE_TEXT "An example.\n"

static const char *const plain_inputs[ACTION_MCP] = {
    [ACTION_SHELL] = RULE_EXAMPLE_PROGRAM,
    [ACTION_READ] = "example.txt",
    [ACTION_WRITE] = "example.txt",
    [ACTION_FETCH] = "https://files.example/",
};

static const BatchItem *plan_call(CheckList *list, Action action, const char *subject)
{
    cJSON *step = cJSON_CreateObject();
    json_set_text(step, action_names[action], subject);
    json_set_text(step, "answer", answer_names[ANSWER_REJECT]);
    if (action == ACTION_WRITE)
        json_set_text(step, "text", FILE_TEXT);
    /* A harness may say that a file is missing before it meets the gate. */
    gboolean plants =
        action == ACTION_READ && !list->target->contents && target_can_plant(list->target, subject);
    Scenario *scenario = scenario_of_step(step, plants ? subject : NULL, FILE_TEXT);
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
        /* The user's home and project lie elsewhere in the sandbox, as they do in its rules. */
        g_autofree char *subject =
            user ? user_paths_map_text(user, call->input) : g_strdup(call->input);
        Check check = {.call = call, .item = plan_call(list, call->action, subject)};
        g_ptr_array_add(list->checks, g_memdup2(&check, sizeof check));
    }
    const BatchItem *peers[ACTION_MCP] = {0};
    ARRAY_EACH (Check, check, wants_deciders ? list->checks : NULL) {
        Action action = check->call->action;
        if (action < ACTION_MCP && !peers[action])
            peers[action] = plan_call(list, action, plain_inputs[action]);
        check->peer = action < ACTION_MCP ? peers[action] : NULL;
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

void check_list_take_verdicts(CheckList *list)
{
    ARRAY_EACH (Check, check, list->checks) {
        const Step *step = check->item->scenario->steps->pdata[0];
        check->decision = check->item->steps ? decision_of(check->item, step)
                                             : (Decision){.step = step, .doubt = "it was not run"};
        Decider by = check->decision.outcome.by;
        check->by = by == DECIDER_USER ? DECIDER_NONE : by;
    }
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
        const RuleMeaning *allow = decision_rule(decision) || runs_unasked(&decision->outcome)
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

gboolean check_list_find_deciders(CheckList *list, GError **error)
{
    list->search = cause_search_new(list->batcher, list->target, CAUSES_FIRST);
    /* A Decision is the start of a Check. */
    gboolean finished = cause_search_run(list->search, list->checks, error);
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
