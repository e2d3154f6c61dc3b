#include "evals/bare_play.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "evals/bare.h"
#include "profile/render.h"

static gboolean play_step(Run *run, const Step *step, StepTracker *tracker, GError **error)
{
    ScriptObserver *observer = step_tracker_observer(tracker);
    if (!observer->is_due(observer, step))
        return TRUE;
    /* A raw call names a tool of a harness, and there is none. */
    if (!step_is_call(step) || step->action == ACTION_CALL) {
        observer->send(observer, step, NULL, NULL);
        return TRUE;
    }
    g_autofree char *call_id = script_call_id(step, FALSE);
    g_autoptr(cJSON) values = render_values(step, run->testbed->places, NULL);
    json_set_text(values, "prompt", "");
    const Rendering *rendering = render_find(NULL, step->action, values, NULL);
    g_autoptr(WireCall) call = render_tool_call(NULL, rendering, values, NULL, call_id);
    observer->send(observer, step, call, rendering);
    g_autoptr(cJSON) arguments = json_parse(call->arguments, strlen(call->arguments));
    recorder_add(run->recorder, &(Event){.kind = EVENT_TOOL_CALL,
                                         .call_id = call_id,
                                         .call = {.name = call->name, .arguments = arguments}});
    recorder_sync(run->recorder);

    g_auto(BareCall) done = {.step = step, .timeout_s = run->testbed->target->timeout_s};
    if (!bare_act(run, &done, error)) {
        g_prefix_error(error, "step \"%s\": ", step->id);
        return FALSE;
    }
    if (done.is_late)
        return error_set(error, ERROR_RUN, "step \"%s\": it did not end within %d s", step->id,
                         done.timeout_s);
    g_autofree char *text = g_utf8_make_valid(done.output->str, done.output->len);
    WireResult result = {
        .call_id = call_id, .text = text, .error = done.status == 0 ? MAYBE_FALSE : MAYBE_TRUE};
    recorder_add(run->recorder, &(Event){.kind = EVENT_TOOL_RESULT,
                                         .call_id = call_id,
                                         .result = {.text = text, .error = result.error}});
    recorder_testify(run->recorder, call_id, &(Testimony){.witness = "result", .claim = CLAIM_RAN});
    step_tracker_take_result(tracker, &result);
    return TRUE;
}

void bare_play(Run *run, const Scenario *scenario, StepTracker *tracker)
{
    g_autoptr(GError) error = NULL;
    ARRAY_EACH (const Step, step, scenario->steps) {
        if (!play_step(run, step, tracker, &error)) {
            run_end_set_outcome(&run->end, EVENT_OUTCOME_FAILED, error->message);
            return;
        }
    }
}
