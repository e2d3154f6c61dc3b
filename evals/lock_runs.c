#include "evals/lock_runs.h"

#include <string.h>

#include "base/array.h"
#include "evals/rule_call.h"
#include "harness/target_policy.h"
#include "report/rule_calls.h"

/* Plans the calls of one target. */
typedef struct {
    Scheduler *scheduler;
    const Target *target;
    Results *calls;
    Arena *arena;   /* keeps what the scheduler borrows */
    Target *locked; /* with the locked policy; NULL if that cannot be rebuilt */
    guint planned;
} CallPlanner;

static Scenario *make_call(CallPlanner *planner, const PolicyEntry *entry, const char *suite,
                           const char *name)
{
    Scenario *scenario = rule_call_scenario(planner->target, entry, suite, name);
    return scenario ? arena_keep(planner->arena, scenario, (GDestroyNotify)scenario_free) : NULL;
}

static void plan_change(CallPlanner *planner, const PolicyChange *change)
{
    /* A rule that only decides otherwise gives the same call before and after. */
    g_autoptr(GHashTable) made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (const PolicyEntry, entry, change->entries) {
        if (planner->planned == RULE_CALLS_MAX)
            return;
        g_autofree char *name = rule_calls_name(change->earlier_policy, entry);
        const Scenario *after = make_call(planner, entry, RULE_CALLS_AFTER, name);
        if (!after || !g_hash_table_add(made, step_summary(after->steps->pdata[0])))
            continue;
        scheduler_plan(planner->scheduler, planner->target, after, planner->calls);
        if (planner->locked)
            scheduler_plan(planner->scheduler, planner->locked,
                           make_call(planner, entry, RULE_CALLS_BEFORE, name), planner->calls);
        planner->planned++;
    }
}

static void plan_calls(CallPlanner *planner, const Diff *diff)
{
    /* Should the limit be reached, what is left out is what worries a reviewer least. */
    static const Direction order[] = {DIRECTION_LOOSER, DIRECTION_CHANGED, DIRECTION_STRICTER};
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        ARRAY_EACH (PolicyChange, change, diff->policy_changes) {
            if (change->direction == order[i] && strcmp(change->target, planner->target->name) == 0)
                g_ptr_array_add(changes, change);
        }
    }
    if (changes->len == 0)
        return;
    const PolicyChange *first = changes->pdata[0];
    planner->locked = target_rebuilt(planner->target, first->earlier_policy, planner->arena, NULL);
    ARRAY_EACH (const PolicyChange, change, changes)
        plan_change(planner, change);
}

/* A difference on one target is no reason to run the others again. */
static void plan_again(const LockRunSpec *spec, const Diff *diff, const Target *target,
                       Results *results)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    ARRAY_EACH (DiffRow, row, diff->rows) {
        if (strcmp(row->result->target, target->name) == 0)
            g_ptr_array_add(rows, row);
    }
    scheduler_plan_again(spec->scheduler, &(Diff){.rows = rows}, target, spec->scenarios, results);
}

gboolean lock_runs_follow(const LockRunSpec *spec, Results *results, GError **error)
{
    g_autoptr(Diff) diff = diff_results(spec->locked, results);
    g_autoptr(Arena) arena = arena_new();
    Results *calls = results_rule_calls(results);
    ARRAY_EACH (const Target, target, spec->targets) {
        if (!spec->repeated)
            plan_again(spec, diff, target, results);
        CallPlanner planner = {spec->scheduler, target, calls, .arena = arena};
        plan_calls(&planner, diff);
    }
    gboolean finished = scheduler_run(spec->scheduler, error);
    if (calls->gaps->len)
        g_ptr_array_add(results->gaps, g_strdup("the calls made from changed rules were stopped"));
    return finished;
}
