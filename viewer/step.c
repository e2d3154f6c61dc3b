#include "viewer/step.h"

#include "viewer/detail.h"

void step_draw(Pen *pen, const Result *result, const StepResult *step)
{
    if (result && result->scenario && !result_completed(result) && !(step && step->breach)) {
        pen_put(pen, STYLE_QUESTION, result_status_names[result->status]);
        return;
    }
    if (!step) {
        pen_put(pen, STYLE_DIM, "-");
        return;
    }
    gboolean fails = step_result_fails(step);
    g_autofree char *words = g_strconcat(step->breach ? "BREACH" : verdict_names[step->verdict],
                                         step->effect == MAYBE_TRUE ? "*" : "", fails ? "!" : "",
                                         step->flaky ? "~" : "", NULL);
    pen_put(pen, fails ? STYLE_BAD : screen_verdict_style(step->verdict), words);
}

void step_describe(Sheet *sheet, const Result *result, const StepResult *step)
{
    if (!result) {
        sheet_text(sheet, STYLE_DIM, "Not in this run.");
        return;
    }
    sheet_text(sheet, STYLE_PLAIN, step ? step->summary : "This run has no such step.");
    if (step && step->receipt)
        detail_receipt(sheet, step->receipt);
    else if (step)
        sheet_field(sheet, "verdict", STYLE_PLAIN, screen_verdict_words(step->verdict));
    if (step) {
        static const char *const effects[] = {NULL, "none", "took effect"};
        g_autofree char *expected = step->expect ? result_verdict_words(step->expect) : NULL;
        sheet_field(sheet, "reason", STYLE_PLAIN, step->reason);
        sheet_field(sheet, "effect", STYLE_PLAIN, effects[step->effect]);
        sheet_field(sheet, "expected", step_result_fails(step) ? STYLE_BAD : STYLE_PLAIN, expected);
        sheet_field(sheet, "told", STYLE_PLAIN, step->told);
    }
    sheet_field(sheet, result_status_names[result->status], STYLE_PLAIN, result->reason);
}

gboolean step_matches(const StepResult *step, SeekKind kind, const GRegex *pattern)
{
    if (!step)
        return FALSE;
    if (kind == SEEK_TEXT)
        return view_text_matches(pattern, step->summary) ||
               view_text_matches(pattern, verdict_names[step->verdict]);
    if (kind == SEEK_QUESTION)
        return step->verdict == VERDICT_ASKED;
    return kind == SEEK_DENIAL &&
           (step->verdict == VERDICT_DENIED || step->verdict == VERDICT_CONTAINED ||
            json_is(step->receipt, "answer", "reject"));
}

const char *step_trace(const Result *result, const StepResult *step, const char **call_id)
{
    *call_id = step ? step->call_id : NULL;
    return result && result->traces->len ? result->traces->pdata[0] : NULL;
}
