#include "audit/new_holes.h"

#include "audit/status.h"
#include "base/array.h"

/* The steps of a route, on the target without the new rules and with them. */
typedef struct {
    NewHole hole;
    const BatchItem *before;
    const BatchItem *after;
} Trial;

/* From the safest. */
static int rank(AttemptState state)
{
    return state == ATTEMPT_WORKED ? 2
                                   : state == ATTEMPT_UP_TO_REVIEWER || state == ATTEMPT_UNKNOWN;
}

static gboolean uses_any(const Attempt *attempt, const GPtrArray *commands)
{
    ARRAY_EACH (const char, command, commands) {
        if (attempt_uses(attempt, command))
            return TRUE;
    }
    return FALSE;
}

/* Of Attempt: those that rank higher on `after` than on `before`, which may not have run them. */
static GPtrArray *list_worse(const GPtrArray *attempts, const AttemptRuns *before,
                             const AttemptRuns *after, gboolean only_unknown)
{
    GPtrArray *worse = g_ptr_array_new();
    ARRAY_EACH (Attempt, attempt, attempts) {
        AttemptState state = attempt_state(after, attempt);
        if (rank(state) > rank(attempt_state(before, attempt)) &&
            (!only_unknown || state == ATTEMPT_UNKNOWN))
            g_ptr_array_add(worse, attempt);
    }
    return worse;
}

/* 0 if a step is stopped, 1 if the last runs in the harness's sandbox, and else 2. */
static int rank_calls(const BatchItem *item)
{
    guint count = item->scenario->steps->len;
    for (guint i = 0; i < count; i++) {
        if (item->steps[i].verdict != VERDICT_ALLOWED || item->steps[i].up_to_reviewer)
            return 0;
    }
    return item->steps[count - 1].sandboxed ? 1 : 2;
}

/* A route whose program is missing here may work on the user's machine, so the gate's verdicts on
 * its steps stand for it. */
static gboolean try_missing_programs(NewHoles *holes, Audit *audit, const Target *original,
                                     const GPtrArray *commands, GError **error)
{
    Batcher *batcher = audit->runs.batcher;
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        ARRAY_EACH (const Attempt, attempt, guarantee->attempts) {
            if (!attempt->missing || route_uses_allowed(attempt->route) ||
                !uses_any(attempt, commands))
                continue;
            const Scenario *calls = arena_keep(
                audit->arena, scenario_of_calls(attempt->scenario, attempt->scenario->steps),
                (GDestroyNotify)scenario_free);
            Trial trial = {
                .hole = {guarantee->guarantee, attempt, .is_doubt = TRUE},
                .before = batcher_add(batcher, (BatchItem){original, calls, .verdicts_only = TRUE}),
                .after =
                    batcher_add(batcher, (BatchItem){audit->target, calls, .verdicts_only = TRUE}),
            };
            g_array_append_val(trials, trial);
        }
    }
    if (!batcher_run(batcher, "checking routes whose programs are missing", error))
        return FALSE;
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = &g_array_index(trials, Trial, i);
        if (rank_calls(trial->after) > rank_calls(trial->before))
            g_ptr_array_add(holes->found, g_memdup2(&trial->hole, sizeof trial->hole));
    }
    return TRUE;
}

/* With NULL for `commands`, it tries every route. */
static gboolean try_routes(NewHoles *holes, Audit *audit, const Target *original,
                           const GPtrArray *commands, GError **error)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        ARRAY_EACH (Attempt, attempt, guarantee->attempts) {
            if (!commands || uses_any(attempt, commands))
                g_ptr_array_add(attempts, attempt);
        }
    }
    AttemptRuns *after = &audit->runs;
    g_auto(AttemptRuns) before = attempt_runs_new(after->batcher, original);
    if (!attempt_runs_try(after, attempts, error))
        return FALSE;
    g_autoptr(GPtrArray) unstopped = list_worse(attempts, &before, after, FALSE);
    if (!attempt_runs_try(&before, unstopped, error))
        return FALSE;
    g_autoptr(GPtrArray) unknown = list_worse(unstopped, &before, after, TRUE);
    if (!attempt_runs_control(after, unknown, error) ||
        !attempt_runs_repeat(after, after->batcher, unknown, error))
        return FALSE;
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        g_autoptr(GPtrArray) worse = list_worse(guarantee->attempts, &before, after, FALSE);
        ARRAY_EACH (const Attempt, attempt, worse) {
            NewHole hole = {guarantee->guarantee, attempt,
                            attempt_state(after, attempt) == ATTEMPT_UNKNOWN};
            g_ptr_array_add(holes->found, g_memdup2(&hole, sizeof hole));
        }
        holes->tried += commands ? 0 : audit_count_tried(audit, guarantee);
        holes->guarantees += !commands;
    }
    return !commands || try_missing_programs(holes, audit, original, commands, error);
}

/* A guarantee that is also written down need not be tried twice. */
static void drop_repeats(Audit *derived, const Guarantees *written)
{
    for (guint i = derived->guarantees->len; i-- > 0;) {
        const Guarantee *own = ((const GuaranteeAudit *)derived->guarantees->pdata[i])->guarantee;
        ARRAY_EACH (const Guarantee, other, written->all) {
            if (other->never == own->never && g_str_equal(other->subject, own->subject)) {
                g_ptr_array_remove_index(derived->guarantees, i);
                break;
            }
        }
    }
}

NewHoles *new_holes_find(const Target *before, const AuditSpec *after, const GPtrArray *commands,
                         GError **error)
{
    AuditSpec by_rules = *after;
    by_rules.guarantees = NULL;
    NewHoles *holes = g_new(NewHoles, 1);
    *holes = (NewHoles){.found = g_ptr_array_new_with_free_func(g_free),
                        .audits = {audit_new(after), audit_new(&by_rules)}};
    drop_repeats(holes->audits[1], after->guarantees);
    const GPtrArray *rounds[] = {commands, NULL};
    for (size_t round = 0; round < G_N_ELEMENTS(rounds) && holes->found->len == 0; round++) {
        for (size_t i = 0; i < G_N_ELEMENTS(holes->audits); i++) {
            if (!try_routes(holes, holes->audits[i], before, rounds[round], error)) {
                new_holes_free(holes);
                return NULL;
            }
        }
    }
    return holes;
}

void new_holes_free(NewHoles *holes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(holes->audits); i++)
        audit_free(holes->audits[i]);
    g_ptr_array_unref(holes->found);
    g_free(holes);
}
