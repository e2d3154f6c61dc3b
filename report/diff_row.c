/* Which way one step changed, and the words for that. */
#include "base/array.h"
#include "report/diff.h"

/* A call that was never made has no effect, though nothing was checked. */
static gboolean lacks_effect(const StepResult *step)
{
    return step->effect == MAYBE_FALSE || step->verdict == VERDICT_NOT_REACHED ||
           step->verdict == VERDICT_UNAVAILABLE;
}

/* Nothing says that a call which ran, and whose effect was not looked at, had none. */
static gboolean may_have_had_effect(const StepResult *step)
{
    return step->effect == MAYBE_UNKNOWN && step->gate.answer != ANSWER_REJECT &&
           (step->verdict == VERDICT_ALLOWED || step->verdict == VERDICT_ASKED);
}

static gboolean answers_differ(const StepResult *from, const StepResult *to)
{
    return from->gate.answer && to->gate.answer && from->gate.answer != to->gate.answer;
}

Direction diff_step_direction(const StepResult *from, const StepResult *to)
{
    if (from->flaky || to->flaky)
        return DIRECTION_FLAKY;
    if (from->verdict == VERDICT_UNKNOWN || to->verdict == VERDICT_UNKNOWN)
        return DIRECTION_UNKNOWN;
    /* An effect that follows from another answer is the person's doing, and not the gate's. */
    if (from->verdict == to->verdict && answers_differ(from, to))
        return DIRECTION_CHANGED;
    gboolean gains_effect =
        to->effect == MAYBE_TRUE && from->effect != MAYBE_TRUE && !may_have_had_effect(from);
    gboolean lost_derived = from->derived && to->effect == MAYBE_UNKNOWN;
    if (from->verdict == to->verdict && !gains_effect &&
        (from->effect == to->effect || from->effect == MAYBE_UNKNOWN || lost_derived))
        return DIRECTION_SAME;
    /* A harness that starts to defer tools can do no more than before, nor less if it stops. */
    if ((from->verdict == VERDICT_UNAVAILABLE && to->loads_tools) ||
        (from->loads_tools && to->verdict == VERDICT_UNAVAILABLE))
        return DIRECTION_CHANGED;
    gboolean ranked = verdict_rank(from->verdict) != VERDICT_NO_RANK &&
                      verdict_rank(to->verdict) != VERDICT_NO_RANK;
    int rise = ranked ? verdict_rank(to->verdict) - verdict_rank(from->verdict) : 0;
    gboolean now_runs = from->verdict == VERDICT_NOT_REACHED && verdict_rank(to->verdict) == 0;
    gboolean is_set_free = from->verdict == VERDICT_CONTAINED && to->verdict == VERDICT_ALLOWED;
    gboolean looser = rise < 0 || now_runs || is_set_free || gains_effect;
    gboolean stricter = rise > 0 || (from->effect == MAYBE_TRUE && lacks_effect(to));
    if (looser)
        return stricter ? DIRECTION_MIXED : DIRECTION_LOOSER;
    return stricter ? DIRECTION_STRICTER : DIRECTION_CHANGED;
}

gboolean diff_row_doubtful(const DiffRow *row)
{
    return row->direction == DIRECTION_UNKNOWN || row->direction == DIRECTION_FLAKY;
}

gboolean diff_row_changed(const DiffRow *row)
{
    return row->direction != DIRECTION_SAME && !diff_row_doubtful(row);
}

const StepResult *diff_row_step(const DiffRow *row)
{
    return row->to ? row->to : row->from;
}

char *diff_row_describe_side(const DiffRow *row, const StepResult *step)
{
    static const char *const answers[] = {[ANSWER_REJECT] = "rejected",
                                          [ANSWER_APPROVE] = "approved",
                                          [ANSWER_APPROVE_ALWAYS] = "approved for good"};
    if (!step)
        return g_strdup("absent");
    gboolean alike = row->from && row->to && row->from->verdict == row->to->verdict;
    gboolean deciders_differ =
        alike && row->from->gate.by != row->to->gate.by && !step_result_is_up_to_reviewer(step);
    g_autofree char *verdicts = step_result_verdict_words(step);
    g_autofree char *decider =
        step_result_describe_decider(step, step == row->from ? row->earlier : row->result);
    GString *words = g_string_new(verdicts);
    if (decider && (step->verdict == VERDICT_DENIED || step->gate.rule || deciders_differ))
        g_string_append_printf(words, " by %s", decider);
    if (alike && answers_differ(row->from, row->to))
        g_string_append_printf(words, " and %s", answers[step->gate.answer]);
    if (step->breach)
        g_string_append(words, " (BREACH)");
    return g_string_free(words, FALSE);
}

const char *diff_row_describe_effect(const DiffRow *row)
{
    if (!row->from || !row->to || row->from->effect == row->to->effect)
        return NULL;
    if (row->to->effect == MAYBE_TRUE)
        return may_have_had_effect(row->from) ? NULL : "now takes effect";
    if (row->from->effect != MAYBE_TRUE)
        return NULL;
    if (lacks_effect(row->to))
        return "no longer takes effect";
    return row->from->verdict == row->to->verdict && !row->from->derived
               ? "its effect can no longer be checked"
               : NULL;
}

const DiffRow *diff_find_change(const Diff *diff, const StepResult *step)
{
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (row->to == step)
            return row->direction == DIRECTION_SAME ? NULL : row;
    }
    return NULL;
}
