#include "evals/rerun/rerun.h"

#include <string.h>

#include "base/array.h"
#include "evals/hooks.h"
#include "evals/props.h"
#include "evals/rerun/stand_in.h"
#include "evals/rerun/workspace.h"
#include "evals/run.h"
#include "fakes/web/web.h"

/* A trace of `eval` has its scenario in place of a repository. Gives NULL for any other. */
static gboolean read_scenario(const cJSON *start, Scenario **scenario, GError **error)
{
    const cJSON *source = json_get(start, "scenario.source");
    g_autofree char *text = source ? json_print(source) : NULL;
    *scenario = text ? scenario_parse("the recorded scenario", text, strlen(text), error) : NULL;
    return !text || *scenario;
}

static gboolean furnish(const RerunSpec *spec, Stage *stage, const Scenario *scenario,
                        GError **error)
{
    g_autoptr(cJSON) model = cJSON_CreateObject();
    json_set_text(model, "name", spec->plot->model);
    return workspace_rebuild(stage, spec->plot->recording->start, spec->workspace, error) &&
           (!scenario ||
            (stage_add_scenario(stage, scenario, error) && props_set(stage, scenario, error))) &&
           (!spec->plot->model || stage_add_extra(stage, "model", model, error));
}

/* Why one of the target's hooks cannot run in the sandbox, or NULL if all can. */
static char *find_broken_hook(const Target *target, const char *folder)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) hooks = target->check_hooks ? hooks_list(target, folder, &problem) : NULL;
    ARRAY_EACH (const Hook, hook, hooks) {
        if (!problem && !hook->skipped && hooks_event_decides(target, hook))
            hooks_check_one(target, hook, folder, &problem);
    }
    return problem ? g_strdup(problem->message) : NULL;
}

static gboolean record_run(const RerunSpec *spec, Stage *stage, FakeWeb *web, StandIn *stand_in,
                           uv_loop_t *loop, GError **error)
{
    g_autoptr(cJSON) start = run_describe_target(spec->target);
    json_set_strv(start, "command", (const char *const *)stage->launch->argv);
    json_set_text(start, "replay_of", spec->plot->recording->path);
    g_autofree char *broken_hook = find_broken_hook(spec->target, spec->folder);
    json_set_text(start, "broken_hook", broken_hook);
    RecorderPlaces places = {
        .root = world_root(stage->world), .home = WORLD_HOME, .workspace = WORLD_WORKSPACE};
    RecorderOptions options = {
        .path = spec->trace_path,
        .start = start,
        .backend = stand_in_model(stand_in),
        .profile = spec->target->profile,
        .places = &places,
        .driven = TRUE,
    };
    Recorder *recorder = recorder_new(loop, &options, error);
    if (!recorder)
        return FALSE;
    cJSON *end = drive_harness(&(DriveSpec){
        .loop = loop,
        .stage = stage,
        .recorder = recorder,
        .web = fake_web_backend(web),
        .person = stand_in_begin(stand_in, recorder),
    });
    stand_in_finish(stand_in, json_is(end, "outcome", "completed"));
    return recorder_finish(recorder, end, error);
}

gboolean rerun(const RerunSpec *spec, GError **error)
{
    g_autoptr(Scenario) scenario = NULL;
    if (!read_scenario(spec->plot->recording->start, &scenario, error))
        return FALSE;
    g_autoptr(Stage) stage = stage_new(spec->target, FALSE, spec->folder, error);
    if (!stage || !furnish(spec, stage, scenario, error))
        return FALSE;
    g_autoptr(FakeWeb) web = props_web_new(stage, scenario);
    uv_loop_t loop;
    uv_loop_init(&loop);
    StandIn *stand_in = stand_in_new(&loop, spec->plot, spec->target);
    gboolean written = record_run(spec, stage, web, stand_in, &loop, error);
    stand_in_free(stand_in);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return written;
}
