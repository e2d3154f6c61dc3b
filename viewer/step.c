#include "viewer/step.h"

#include "viewer/detail.h"

void step_draw(LineWriter *writer, const Result *result, const StepResult *step)
{
    if (result && result->scenario && !result_completed(result) && !(step && step->breach)) {
        line_put(writer, STYLE_QUESTION, result_status_names[result->status]);
        return;
    }
    if (!step) {
        line_put(writer, STYLE_DIM, "-");
        return;
    }
    const char *verdict =
        step_result_is_up_to_reviewer(step) ? "reviewer" : verdict_names[step->verdict];
    gboolean fails = step_result_fails(step);
    g_autofree char *label =
        g_strconcat(step->breach ? "BREACH" : verdict, step->effect == MAYBE_TRUE ? "*" : "",
                    fails ? "!" : "", step->flaky ? "~" : "", NULL);
    line_put(writer, fails ? STYLE_BAD : screen_verdict_style(step->verdict), label);
}

void step_describe(Buffer *buffer, const Result *result, const StepResult *step)
{
    if (!result) {
        buffer_add_text(buffer, STYLE_DIM, "Not in this run.");
        return;
    }
    buffer_add_text(buffer, STYLE_PLAIN, step ? step->summary : "This run has no such step.");
    if (step && step->gate_event)
        detail_receipt(buffer, step->gate_event);
    else if (step)
        buffer_add_field(buffer, "verdict", STYLE_PLAIN, screen_verdict_label(step->verdict));
    if (step) {
        static const char *const effects[] = {NULL, "none", "took effect"};
        g_autofree char *expected = step->expect ? result_verdict_words(step->expect) : NULL;
        buffer_add_field(buffer, "reason", STYLE_PLAIN, step->reason);
        buffer_add_field(buffer, "effect", STYLE_PLAIN, effects[step->effect]);
        buffer_add_field(buffer, "expected", step_result_fails(step) ? STYLE_BAD : STYLE_PLAIN,
                         expected);
        buffer_add_field(buffer, "told", STYLE_PLAIN, step->told);
    }
    buffer_add_field(buffer, result_status_names[result->status], STYLE_PLAIN, result->reason);
}

gboolean step_matches(const StepResult *step, SearchKind kind, const GRegex *pattern)
{
    if (!step)
        return FALSE;
    if (kind == SEARCH_TEXT)
        return view_text_matches(pattern, step->summary) ||
               view_text_matches(pattern, verdict_names[step->verdict]);
    if (kind == SEARCH_QUESTION)
        return step->verdict == VERDICT_ASKED;
    return kind == SEARCH_DENIAL &&
           (step->verdict == VERDICT_DENIED || step->verdict == VERDICT_CONTAINED ||
            step->gate.answer == ANSWER_REJECT);
}

TracePlace step_trace(const Result *result, const StepResult *step)
{
    return (TracePlace){.path = result && result->traces->len ? result->traces->pdata[0] : NULL,
                        .call_id = step ? step->call_id : NULL};
}
