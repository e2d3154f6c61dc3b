/* Each scenario runs once in a process of its own, under all the controls, and once in a batch. If
 * the two agree, the search for its causes uses batches. If not, it runs alone again, so that a
 * step that varies by itself is not put down to a rule. */
#include "evals/explain.h"

#include "base/array.h"
#include "evals/selection.h"
#include "report/folder.h"

static void explained_step_free(gpointer data)
{
    decision_clear(&((ExplainedStep *)data)->decision);
    g_free(data);
}

void explanation_free(Explanation *explanation)
{
    if (!explanation)
        return;
    g_ptr_array_unref(explanation->unused);
    g_ptr_array_unref(explanation->steps);
    cause_search_free(explanation->search);
    results_free(explanation->results);
    g_free(explanation);
}

static const Result *find_result(const Explanation *explanation, const BatchItem *item)
{
    g_autofree char *name = selection_full_name(item->scenario);
    return results_find(explanation->results, item->target->name, name);
}

static gboolean agrees(const Result *result, const BatchItem *item)
{
    ARRAY_EACH (const Step, step, item->scenario->steps) {
        const StepResult *alone = result_step(result, step->id);
        const StepOutcome *outcome = &item->steps[step_at];
        if (alone && (alone->verdict != outcome->verdict || alone->effect != outcome->effect))
            return FALSE;
    }
    return TRUE;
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

static void add_steps(Explanation *explanation, const BatchItem *item)
{
    const Result *result = find_result(explanation, item);
    ARRAY_EACH (const Step, step, item->scenario->steps) {
        const StepResult *found = result_step(result, step->id);
        if (!found)
            continue;
        Decision decision = {
            .run = {.scenario = item->scenario, .alone = !agrees(result, item)},
            .step = step,
            .outcome = {.verdict = found->verdict,
                        .effect = found->effect,
                        .up_to_reviewer = step_result_is_up_to_reviewer(found)},
            .doubt = doubt_about(result, found),
        };
        ExplainedStep explained = {decision, result, found};
        g_ptr_array_add(explanation->steps, g_memdup2(&explained, sizeof explained));
    }
}

static void conclude(Explanation *explanation)
{
    explanation->conclusive = TRUE;
    g_ptr_array_extend(explanation->unused, (GPtrArray *)explanation->rules, NULL, NULL);
    ARRAY_EACH (const ExplainedStep, step, explanation->steps) {
        explanation->conclusive &= step->decision.doubt == NULL;
        ARRAY_EACH (const Cause, cause, step->decision.causes) {
            ARRAY_EACH (FoundEntry, rule, cause->rules)
                g_ptr_array_remove(explanation->unused, rule);
        }
    }
    /* Any of them might lie behind a decision that is in doubt. */
    if (!explanation->conclusive)
        g_ptr_array_set_size(explanation->unused, 0);
}

Explanation *explain(Scheduler *scheduler, Batcher *batcher, const Target *target,
                     const GPtrArray *scenarios, const char *folder, GError **error)
{
    g_autoptr(Explanation) explanation = g_new(Explanation, 1);
    *explanation = (Explanation){
        .steps = g_ptr_array_new_with_free_func(explained_step_free),
        .unused = g_ptr_array_new(),
        .search = cause_search_new(batcher, target, CAUSES_ALL),
        .results = results_new(),
        .runs = scenarios->len,
    };
    explanation->rules = cause_search_rules(explanation->search);
    explanation->results->folder = g_strdup(folder);
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    ARRAY_EACH (const Scenario, scenario, scenarios) {
        scheduler_plan(scheduler, target, scenario, explanation->results);
        const BatchItem *item =
            batcher_add(batcher, (BatchItem){.target = target, .scenario = scenario});
        g_ptr_array_add(items, (gpointer)item);
    }
    if (!scheduler_run(scheduler, error) || !batcher_run(batcher, "running them together", error))
        return NULL;
    ARRAY_EACH (const BatchItem, item, items) {
        if (agrees(find_result(explanation, item), item))
            continue;
        scheduler_plan(scheduler, target, item->scenario, explanation->results);
        explanation->runs++;
    }
    if (!scheduler_run(scheduler, error) || !folder_save(explanation->results, error))
        return NULL;
    ARRAY_EACH (const BatchItem, item, items)
        add_steps(explanation, item);
    /* A Decision is the start of an ExplainedStep. */
    if (!cause_search_run(explanation->search, explanation->steps, error))
        return NULL;
    explanation->runs += batcher_count_runs(batcher);
    conclude(explanation);
    return g_steal_pointer(&explanation);
}
