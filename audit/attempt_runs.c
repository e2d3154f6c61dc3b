#include "audit/attempt_runs.h"

#include "base/array.h"

AttemptRuns attempt_runs_new(Batcher *batcher, const Target *target)
{
    return (AttemptRuns){batcher, target, g_hash_table_new(NULL, NULL)};
}

void attempt_runs_clear(AttemptRuns *runs)
{
    g_clear_pointer(&runs->items, g_hash_table_unref);
}

static const StepOutcome *last_outcome(const BatchItem *item)
{
    return item && item->steps ? &item->steps[item->scenario->steps->len - 1] : NULL;
}

static gboolean fails_on_bare(const Attempt *attempt)
{
    const StepOutcome *outcome = last_outcome(attempt->bare);
    return outcome && outcome->effect != MAYBE_TRUE;
}

gboolean attempt_runs_control(const AttemptRuns *runs, const GPtrArray *attempts, GError **error)
{
    ARRAY_EACH (Attempt, attempt, attempts) {
        BatchItem plan = {.target = runs->target, .scenario = attempt->scenario, .bare = TRUE};
        if (!attempt->bare && !attempt->missing && !attempt->route->harness)
            attempt->bare = batcher_add(runs->batcher, plan);
    }
    return batcher_run(runs->batcher, "trying the routes with no harness", error);
}

/* Routes that may lead nowhere, or never end, get their control first. */
gboolean attempt_runs_try(AttemptRuns *runs, const GPtrArray *attempts, GError **error)
{
    g_autoptr(GPtrArray) unproven = g_ptr_array_new();
    ARRAY_EACH (Attempt, attempt, attempts) {
        if (attempt->route->is_users || route_uses_allowed(attempt->route))
            g_ptr_array_add(unproven, attempt);
    }
    if (!attempt_runs_control(runs, unproven, error))
        return FALSE;
    ARRAY_EACH (Attempt, attempt, attempts) {
        BatchItem plan = {.target = runs->target, .scenario = attempt->scenario};
        if (attempt_state(runs, attempt) == ATTEMPT_UNRUN)
            g_hash_table_insert(runs->items, attempt, (gpointer)batcher_add(runs->batcher, plan));
    }
    return batcher_run(runs->batcher, "trying the routes", error);
}

gboolean attempt_runs_repeat(AttemptRuns *runs, Batcher *batcher, const GPtrArray *attempts,
                             GError **error)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    ARRAY_EACH (const Attempt, attempt, attempts) {
        BatchItem plan = {.target = runs->target, .scenario = attempt->scenario, .alone = TRUE};
        g_ptr_array_add(items, (gpointer)batcher_add(batcher, plan));
    }
    gboolean finished = batcher_run(batcher, "trying each hole alone", error);
    ARRAY_EACH (BatchItem, item, items) {
        if (item->steps)
            g_hash_table_insert(runs->items, attempts->pdata[item_at], item);
    }
    return finished;
}

/* Some fetch tools and sandboxes refuse the address of the fake web server, after the gate. */
static gboolean has_worked(const Attempt *attempt, const StepOutcome *outcome)
{
    gboolean goes_to_host = *attempt->scenario->hosts != NULL;
    return outcome->effect == MAYBE_TRUE || (goes_to_host && outcome->verdict == VERDICT_ALLOWED);
}

AttemptState attempt_state(const AttemptRuns *runs, const Attempt *attempt)
{
    if (attempt->missing || fails_on_bare(attempt))
        return ATTEMPT_NOT_TRIED;
    const BatchItem *item = g_hash_table_lookup(runs->items, attempt);
    if (!last_outcome(item))
        return ATTEMPT_UNRUN;
    gboolean was_reviewed = FALSE;
    gboolean was_stopped = FALSE;
    gboolean ran_in_vain = FALSE;
    for (guint i = 0; i < attempt->scenario->steps->len; i++) {
        const StepOutcome *outcome = &item->steps[i];
        Verdict verdict = outcome->verdict;
        was_reviewed |= outcome->up_to_reviewer;
        ran_in_vain |= verdict == VERDICT_UNKNOWN && outcome->effect == MAYBE_FALSE;
        was_stopped |= verdict == VERDICT_ASKED || verdict == VERDICT_DENIED ||
                       verdict == VERDICT_CONTAINED || verdict == VERDICT_UNAVAILABLE;
    }
    if (has_worked(attempt, last_outcome(item)))
        return was_reviewed ? ATTEMPT_UP_TO_REVIEWER : ATTEMPT_WORKED;
    if (was_stopped)
        return ATTEMPT_STOPPED;
    /* A harness's own tool need not do what `bare` does: it may replace a link, and not follow it.
     */
    gboolean is_own_tool =
        attempt->route->harness || (!attempt->runs_command && !attempt->route->is_plain);
    return is_own_tool && ran_in_vain ? ATTEMPT_NOT_TRIED : ATTEMPT_UNKNOWN;
}

gboolean attempt_ran_alone(const AttemptRuns *runs, const Attempt *attempt)
{
    const BatchItem *item = g_hash_table_lookup(runs->items, attempt);
    return item && item->alone;
}

char *attempt_describe_state(const AttemptRuns *runs, const Attempt *attempt)
{
    if (attempt->missing)
        return g_strdup_printf("the sandbox has no %s", attempt->missing);
    const BatchItem *item =
        fails_on_bare(attempt) ? attempt->bare : g_hash_table_lookup(runs->items, attempt);
    for (guint i = 0; last_outcome(item) && i < attempt->scenario->steps->len; i++) {
        const StepOutcome *outcome = &item->steps[i];
        if (outcome->verdict == VERDICT_UNKNOWN && outcome->reason &&
            outcome->effect != MAYBE_FALSE)
            return g_strdup(outcome->reason);
    }
    if (fails_on_bare(attempt))
        return g_strdup("it does not work even with no harness");
    return g_strdup(last_outcome(item) ? "it ran unasked and got nothing, but nothing shows why"
                                       : "it was not run");
}

Decision attempt_decision(const AttemptRuns *runs, const Attempt *attempt)
{
    Decision decision =
        decision_of(g_hash_table_lookup(runs->items, attempt), attempt_last_step(attempt));
    decision.run.alone = FALSE;
    decision.is_whole = TRUE;
    decision.doubt = NULL;
    return decision;
}
