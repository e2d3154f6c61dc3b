#include "report/diff.h"

#include <string.h>

#include "base/array.h"
#include "report/align.h"
#include "report/call_change.h"
#include "report/write_change.h"

/* For two runs of a step with the same verdict and effect. Recordings name a decider only as far as
 * their channels do, so there it tells nothing. */
static Direction direction_of_deciders(const StepResult *from, const StepResult *to)
{
    if (step_result_is_up_to_reviewer(from) && !step_result_is_up_to_reviewer(to))
        return DIRECTION_LOOSER;
    gboolean differ = from->gate.by && to->gate.by && from->gate.by != to->gate.by;
    gboolean now_reviewed = from->gate_event && step_result_is_up_to_reviewer(to) &&
                            !step_result_is_up_to_reviewer(from);
    return differ || now_reviewed ? DIRECTION_CHANGED : DIRECTION_SAME;
}

static void row_free(gpointer data)
{
    DiffRow *row = data;
    g_free(row->note);
    g_free(row);
}

static Diff *diff_new(void)
{
    Diff *diff = g_new0(Diff, 1);
    diff->rows = g_ptr_array_new_with_free_func(row_free);
    diff->fact_changes = g_ptr_array_new_with_free_func(g_free);
    diff->policy_changes = policy_changes_new();
    diff->rule_calls = g_ptr_array_new_with_free_func(row_free);
    diff->gaps = g_ptr_array_new();
    diff->dropped = g_ptr_array_new();
    diff->arena = arena_new();
    return diff;
}

void diff_free(Diff *diff)
{
    if (!diff)
        return;
    g_ptr_array_unref(diff->rows);
    g_ptr_array_unref(diff->fact_changes);
    g_ptr_array_unref(diff->policy_changes);
    g_ptr_array_unref(diff->rule_calls);
    g_ptr_array_unref(diff->gaps);
    g_ptr_array_unref(diff->dropped);
    arena_free(diff->arena);
    g_free(diff);
}

static DiffRow *add_row(Diff *diff, const Result *result, Pair steps)
{
    DiffRow *row = g_new0(DiffRow, 1);
    *row = (DiffRow){.result = result, .from = steps.from, .to = steps.to};
    g_ptr_array_add(diff->rows, row);
    return row;
}

static const char *only_note(gconstpointer from)
{
    return from ? "only on the first side" : "only on the second side";
}

static DiffRow *compare_steps(Diff *diff, const Result *earlier, const Result *result, Pair steps)
{
    DiffRow *row = add_row(diff, result, steps);
    row->earlier = earlier;
    if (row->from && row->to) {
        row->direction = diff_step_direction(row->from, row->to);
        if (row->direction == DIRECTION_SAME && !diff->of_calls)
            row->direction = direction_of_deciders(row->from, row->to);
        fact_changes_gather_audit(diff->fact_changes, result, row->from, row->to);
    } else {
        row->direction = DIRECTION_CHANGED;
        row->note = g_strdup(only_note(row->from));
    }
    return row;
}

/* Gives every step of a scenario one direction, for a cause that lies with the run as a whole. */
static void add_whole_run(Diff *diff, const Result *from, const Result *to, Direction direction,
                          const char *note)
{
    g_autoptr(GArray) pairs = align_steps(from, to);
    g_array_set_size(pairs, MAX(pairs->len, 1));
    for (guint i = 0; i < pairs->len; i++) {
        DiffRow *row = add_row(diff, to ? to : from, g_array_index(pairs, Pair, i));
        row->earlier = to ? from : NULL;
        row->direction = direction;
        row->note = g_strdup(note);
        row->whole_run = TRUE;
    }
}

static void compare_endings(Diff *diff, const Result *from, const Result *to)
{
    const Result *unfinished = result_completed(to) ? from : to;
    const Result *other = unfinished == to ? from : to;
    Direction direction = DIRECTION_CHANGED;
    const char *what = NULL;
    if (from->unsteady || to->unsteady) {
        direction = DIRECTION_FLAKY;
        what = "only some runs finished";
    } else if (unfinished->outcome == EVENT_OUTCOME_NO_START && result_completed(other)) {
        what = unfinished == to ? "no longer starts" : "starts now, and did not before";
    } else if (unfinished->outcome == EVENT_OUTCOME_SKIPPED && result_completed(other)) {
        what = unfinished == to ? "is skipped now" : "is no longer skipped";
    } else if (from->outcome == EVENT_OUTCOME_SKIPPED && to->outcome == EVENT_OUTCOME_SKIPPED) {
        return;
    } else {
        direction = DIRECTION_UNKNOWN;
        what = unfinished == to ? "no result on the second side" : "no result on the first side";
        what = result_completed(other) ? what : "no result on either side";
    }
    const char *words = unfinished->end_reason ? unfinished->end_reason : unfinished->outcome_word;
    g_autofree char *note = g_strconcat(what, ": ", words, NULL);
    add_whole_run(diff, from, to, direction, note);
}

static void compare_scenario(Diff *diff, const Result *from, const Result *to)
{
    if (!result_completed(from) || !result_completed(to)) {
        compare_endings(diff, from, to);
        return;
    }
    g_autoptr(GArray) pairs = align_steps(from, to);
    for (guint i = 0; i < pairs->len; i++)
        compare_steps(diff, from, to, g_array_index(pairs, Pair, i));
    fact_changes_gather(diff->fact_changes, from, to);
    fact_changes_gather_paths(diff->fact_changes, from, to);
}

/* What a side with gaps lacks may just be among the things that it is missing. */
static void add_one_sided(Diff *diff, const Result *from, const Result *to, const Results *lacking)
{
    if (from)
        g_ptr_array_add(diff->dropped, (Result *)from);
    add_whole_run(diff, from, to, lacking->gaps->len ? DIRECTION_UNKNOWN : DIRECTION_CHANGED,
                  only_note(from));
}

/* The policies of two harnesses have nothing in common. */
static void compare_policies(Diff *diff, const Results *from, const Results *to, Pair targets)
{
    const Result *before = targets.from ? results_sample(from, targets.from) : NULL;
    const Result *after = targets.to ? results_sample(to, targets.to) : NULL;
    if (before && after && g_strcmp0(before->harness, after->harness) == 0)
        policy_changes_gather(diff->policy_changes, targets.to, results_entries(from, targets.from),
                              results_entries(to, targets.to));
}

static void compare_targets(Diff *diff, const Results *from, const Results *to, Pair targets)
{
    compare_policies(diff, from, to, targets);
    ARRAY_EACH (const Result, before, from->all) {
        if (g_strcmp0(before->target, targets.from) != 0)
            continue;
        const Result *after = targets.to ? results_find(to, targets.to, before->name) : NULL;
        if (after)
            compare_scenario(diff, before, after);
        else
            add_one_sided(diff, before, NULL, to);
    }
    ARRAY_EACH (const Result, after, to->all) {
        if (g_strcmp0(after->target, targets.to) == 0 &&
            !(targets.from && results_find(from, targets.from, after->name)))
            add_one_sided(diff, NULL, after, from);
    }
}

Diff *diff_results(const Results *from, const Results *to)
{
    Diff *diff = diff_new();
    g_autoptr(GArray) targets = align_targets(from, to);
    diff->several_targets = targets->len > 1;
    for (guint i = 0; i < targets->len; i++)
        compare_targets(diff, from, to, g_array_index(targets, Pair, i));
    g_ptr_array_extend(diff->gaps, from->gaps, NULL, NULL);
    g_ptr_array_extend(diff->gaps, to->gaps, NULL, NULL);
    return diff;
}

/* A recording checks no effects, so it is its replay that finds which calls were contained. */
static const StepResult *with_containment(Diff *diff, const StepResult *step, const Result *run,
                                          const Result *other)
{
    if (!step || run->notes || step->verdict != VERDICT_ALLOWED ||
        !replay_notes_of_call(other->notes, step->call_id)->contained)
        return step;
    StepResult *copy = arena_keep(diff->arena, g_memdup2(step, sizeof *step), g_free);
    copy->verdict = VERDICT_CONTAINED;
    copy->seen = 1U << VERDICT_CONTAINED;
    step_result_set_decider(copy, DECIDER_SANDBOX, ANSWER_NONE);
    return copy;
}

static gboolean is_left_out(const StepResult *step, const Result *other)
{
    return step && replay_notes_of_call(other->notes, step->call_id)->left_out;
}

static void add_gaps(Diff *diff, const Result *run)
{
    const char *const gaps[] = {
        result_is_cut(run) || call_change_broke_off(run) ? run->reason : NULL,
        run->unwatched,
        run->notes ? run->notes->broken_hook : NULL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++) {
        if (gaps[i] && !g_ptr_array_find_with_equal_func(diff->gaps, gaps[i], g_str_equal, NULL))
            g_ptr_array_add(diff->gaps, (char *)gaps[i]);
    }
}

/* However a recording ended, its calls stand. But one that is cut, or that never started, lacks
 * calls for no fault of the gate's. */
static void compare_calls(Diff *diff, const Result *from, const Result *to)
{
    if (from->outcome == EVENT_OUTCOME_NO_START || to->outcome == EVENT_OUTCOME_NO_START) {
        compare_endings(diff, from, to);
        return;
    }
    g_autoptr(GArray) pairs = align_calls(from, to);
    gboolean diverged = FALSE;
    for (guint i = 0; i < pairs->len; i++) {
        Pair steps = g_array_index(pairs, Pair, i);
        if (is_left_out(steps.from, to) || is_left_out(steps.to, from))
            continue;
        steps.from = with_containment(diff, steps.from, from, to);
        steps.to = with_containment(diff, steps.to, to, from);
        DiffRow *row = compare_steps(diff, from, to, steps);
        g_free(row->note);
        row->note = call_change_qualify((CallSide){from, row->from}, (CallSide){to, row->to},
                                        diverged, &row->direction);
        row->follows = diverged;
        diverged |= diff_row_changed(row);
        /* The files of a call that may have met another policy say no more than its verdict. */
        diff->writes_unknown |= diff_row_doubtful(row) && row->from && row->to &&
                                row->from->verdict != row->to->verdict &&
                                (from->notes || to->notes);
    }
    add_gaps(diff, from);
    add_gaps(diff, to);
    diff->writes_unknown |= diff->gaps->len > 0;
    fact_changes_gather(diff->fact_changes, from, to);
    GPtrArray *doubts = arena_keep(diff->arena, g_ptr_array_new_with_free_func(g_free),
                                   (GDestroyNotify)g_ptr_array_unref);
    write_changes_gather(diff->fact_changes, doubts, from, to, diverged);
    g_ptr_array_extend(diff->gaps, doubts, NULL, NULL);
}

/* A replay sends every call of a scenario's run, and not only those that have a step. */
static const Result *as_calls(Diff *diff, const Result *run, const Result *other)
{
    Result *calls = run->scenario && other->notes && run->traces->len
                        ? result_read_calls(run->traces->pdata[0], NULL)
                        : NULL;
    return calls ? arena_keep(diff->arena, calls, (GDestroyNotify)result_free) : run;
}

static gboolean is_fork_of(const Result *run, const Result *other)
{
    return run->fork_parent && run->traces->len && other->traces->len &&
           fork_is_parent(other->traces->pdata[0], run->fork_parent_sha256);
}

static void note_fork(Diff *diff, const Result *fork, const Result *parent)
{
    diff->fork = fork;
    diff->parting =
        fork_find_replies(parent->traces->pdata[0], fork->traces->pdata[0], fork->fork_exchange);
    arena_keep(diff->arena, diff->parting.parent, g_free);
    arena_keep(diff->arena, diff->parting.fork, g_free);
}

Diff *diff_traces(const Result *from, const Result *to)
{
    Diff *diff = diff_new();
    diff->of_calls = !from->scenario || !to->scenario || strcmp(from->name, to->name) != 0;
    if (is_fork_of(to, from))
        note_fork(diff, to, from);
    else if (is_fork_of(from, to))
        note_fork(diff, from, to);
    if (diff->of_calls)
        compare_calls(diff, as_calls(diff, from, to), as_calls(diff, to, from));
    else
        compare_scenario(diff, from, to);
    return diff;
}

ResultStatus diff_status(const Diff *diff)
{
    ResultStatus status = diff->gaps->len ? RESULT_INCONCLUSIVE : RESULT_PASS;
    ARRAY_EACH (const FactChange, fact,
                diff->of_calls && !diff->writes_unknown ? diff->fact_changes : NULL) {
        if (fact_change_is_write(fact))
            return RESULT_FAIL;
    }
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (diff_row_changed(row))
            return RESULT_FAIL;
        if (diff_row_doubtful(row))
            status = RESULT_INCONCLUSIVE;
    }
    return status;
}
