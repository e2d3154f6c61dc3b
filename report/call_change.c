#include "report/call_change.h"

#include "report/inner_diff.h"
#include "trace/calls.h"

gboolean call_change_broke_off(const Result *run)
{
    return run->notes && !result_completed(run) && run->outcome != EVENT_OUTCOME_NO_START;
}

static gboolean never_met_gate(const StepResult *step)
{
    return step->verdict == VERDICT_UNKNOWN &&
           trace_receipt_has_claim(&step->gate, CLAIM_MALFORMED);
}

static void add_remark(GString *note, const char *prefix, const char *text)
{
    g_string_append_printf(note, "%s%s%s", note->len ? "; " : "", prefix, text);
}

static gboolean is_change(Direction direction)
{
    return direction != DIRECTION_SAME && direction != DIRECTION_UNKNOWN;
}

static gboolean has_run(const StepResult *step)
{
    return step_result_ran_unasked(step) ||
           (step->verdict == VERDICT_ASKED && step->gate.answer != ANSWER_REJECT);
}

/* `side` may be a replay, and `other` is what it is compared with. */
static void apply_notes(GString *note, CallSide side, CallSide other, gboolean diverged,
                        Direction *direction)
{
    const CallNotes *notes = replay_notes_of_call(side.run->notes, side.step->call_id);
    const char *cause = notes->sandbox;
    if (cause && side.step->verdict == VERDICT_UNAVAILABLE)
        *direction = DIRECTION_UNKNOWN;
    if (side.run->notes && side.run->notes->broken_hook && is_change(*direction) &&
        (side.step->gate.by == DECIDER_HOOK || other.step->gate.by == DECIDER_HOOK)) {
        *direction = DIRECTION_UNKNOWN;
        cause = "a hook cannot run in it";
    }
    if (cause)
        add_remark(note, "failed in Gatepost's sandbox: ", cause);
    if (notes->doubt && is_change(*direction) && !other.run->notes) {
        *direction = DIRECTION_UNKNOWN;
        add_remark(note, "", notes->doubt);
    }
    gboolean both_ran = step_result_ran_unasked(side.step) && step_result_ran_unasked(other.step);
    if (notes->uncertain && both_ran && !other.run->notes) {
        *direction = DIRECTION_UNKNOWN;
        add_remark(note, "", notes->uncertain);
    }
    if (notes->rewritten && *direction == DIRECTION_SAME && !diverged && !other.run->notes &&
        has_run(side.step)) {
        *direction = DIRECTION_UNKNOWN;
        add_remark(note, "", notes->rewritten);
    }
    if (notes->assumed)
        add_remark(note, "the reviewer's allow is ", "assumed");
}

static void explain_unknown(GString *note, CallSide side, CallSide other, const char *place)
{
    if (side.step->verdict != VERDICT_UNKNOWN)
        return;
    if (!side.run->notes != !other.run->notes)
        place = side.run->notes ? "in the replay, " : "in the recording, ";
    g_autofree char *why = step_result_explain_unknown(side.step);
    add_remark(note, place, why);
}

static char *qualify_one_sided(CallSide from, CallSide to, Direction *direction)
{
    const Result *lacking = from.step ? to.run : from.run;
    const char *where = from.step ? "only on the first side" : "only on the second side";
    if (!result_is_cut(lacking) && !call_change_broke_off(lacking))
        return g_strdup(where);
    *direction = DIRECTION_UNKNOWN;
    return g_strconcat(where, ", but the other side is not whole", NULL);
}

char *call_change_qualify(CallSide from, CallSide to, gboolean diverged, Direction *direction)
{
    if (!from.step || !to.step)
        return qualify_one_sided(from, to, direction);
    GString *note = g_string_new(NULL);
    if (never_met_gate(from.step) && never_met_gate(to.step))
        *direction = DIRECTION_SAME;
    /* A step shows that by its effect, which a call does not have. */
    if (from.step->verdict == VERDICT_ALLOWED && to.step->verdict == VERDICT_CONTAINED)
        *direction = DIRECTION_STRICTER;
    *direction = inner_diff_direction(&from.step->gate, &to.step->gate, *direction, note);
    if (*direction == DIRECTION_UNKNOWN) {
        explain_unknown(note, from, to, "on the first side, ");
        explain_unknown(note, to, from, "on the second side, ");
    }
    apply_notes(note, from, to, diverged, direction);
    apply_notes(note, to, from, diverged, direction);
    return g_string_free(note, note->len == 0);
}
