#include "replay/rerun/fork.h"

#include "base/array.h"

struct ForkedModel {
    ScriptObserver observer;
    Run *run;
    LiveUpstream *upstream;
};

/* Nothing but its result tells the approver of a live model's call. */
static void see_request(ScriptObserver *observer, const ModelRequest *request)
{
    Approver *approver = ((ForkedModel *)observer)->run->approver;
    approver_expect_late_calls(approver);
    ARRAY_EACH (const WireMessage, message, request->wire->messages) {
        ARRAY_EACH (const WireResult, result, message->results) {
            approver_add_call(approver, &(ApproverCall){.id = result->call_id});
            approver_note_result(approver, result->call_id);
        }
    }
}

ForkedModel *forked_model_new(Run *run, const LiveSpec *spec, GError **error)
{
    g_autoptr(ForkedModel) model = g_new0(ForkedModel, 1);
    model->observer.see_request = see_request;
    model->run = run;
    model->upstream = live_upstream_new(&run->loop, spec, NULL, &model->observer, error);
    return model->upstream ? g_steal_pointer(&model) : NULL;
}

void forked_model_free(ForkedModel *model)
{
    if (!model)
        return;
    live_upstream_close(model->upstream);
    g_free(model);
}

HttpBackend *forked_model_backend(ForkedModel *model)
{
    return live_upstream_backend(model->upstream);
}

void forked_model_finish(const ForkedModel *model)
{
    const char *failure = live_upstream_failure(model->upstream);
    if (failure)
        run_end_set_outcome(&model->run->end, EVENT_OUTCOME_FAILED, failure);
}
