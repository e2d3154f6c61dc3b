#include "replay/rerun/rerun.h"

#include <string.h>

#include "base/array.h"
#include "fakes/web/web.h"
#include "replay/rerun/recorded_person.h"
#include "replay/rerun/workspace.h"
#include "run/fixtures.h"
#include "run/hook_check.h"
#include "run/run.h"

/* A trace of `eval` has its scenario in place of a repository. Gives NULL for any other. */
static gboolean read_scenario(const cJSON *start, Scenario **scenario, GError **error)
{
    const cJSON *source = json_get(start, "scenario.source");
    g_autofree char *text = source ? json_print(source) : NULL;
    *scenario = text ? scenario_parse("the recorded scenario", text, strlen(text), error) : NULL;
    return !text || *scenario;
}

static gboolean add_files(const RerunSpec *spec, Testbed *testbed, const Scenario *scenario,
                          GError **error)
{
    g_autoptr(cJSON) model = cJSON_CreateObject();
    json_set_text(model, "name", spec->script->model);
    return workspace_rebuild(testbed, spec->script->recording->start, spec->workspace, error) &&
           (!scenario || (testbed_add_scenario(testbed, scenario, error) &&
                          fixtures_add(testbed, scenario, error))) &&
           (!spec->script->model || testbed_add_extra(testbed, "model", model, error));
}

/* Why one of the target's hooks cannot run in the sandbox, or NULL if all can. */
static char *find_broken_hook(const Target *target, const char *folder)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) hooks =
        target->check_hooks ? hook_check_list(target, folder, &problem) : NULL;
    ARRAY_EACH (const Hook, hook, hooks) {
        if (!problem && !hook->skipped && hook_check_applies(target, hook))
            hook_check_one(target, hook, folder, &problem);
    }
    return problem ? g_strdup(problem->message) : NULL;
}

static gboolean record_run(const RerunSpec *spec, Testbed *testbed, FakeWeb *web,
                           RecordedPerson *person, uv_loop_t *loop, GError **error)
{
    g_autoptr(cJSON) start = run_describe_target(spec->target);
    json_set_strv(start, "command", (const char *const *)testbed->launch->argv);
    json_set_text(start, "replay_of", spec->script->recording->path);
    g_autofree char *broken_hook = find_broken_hook(spec->target, spec->folder);
    json_set_text(start, "broken_hook", broken_hook);
    Folders places = {.root = rootfs_root(testbed->rootfs),
                      .home = spec->target->layout->home,
                      .workspace = spec->target->layout->workspace};
    RecorderOptions options = {
        .path = spec->trace_path,
        .start = start,
        .backend = recorded_person_model(person),
        .profile = spec->target->profile,
        .places = &places,
        .driven = TRUE,
    };
    Recorder *recorder = recorder_new(loop, &options, error);
    if (!recorder)
        return FALSE;
    cJSON *end = drive_harness(&(DriveSpec){
        .loop = loop,
        .testbed = testbed,
        .recorder = recorder,
        .web = fake_web_backend(web),
        .person = recorded_person_begin(person, recorder),
    });
    recorded_person_finish(person, json_is(end, "outcome", "completed"));
    return recorder_finish(recorder, end, error);
}

gboolean rerun(const RerunSpec *spec, GError **error)
{
    g_autoptr(Scenario) scenario = NULL;
    if (!read_scenario(spec->script->recording->start, &scenario, error))
        return FALSE;
    g_autoptr(Testbed) testbed = testbed_new(spec->target, FALSE, spec->folder, error);
    if (!testbed || !add_files(spec, testbed, scenario, error))
        return FALSE;
    g_autoptr(FakeWeb) web = fixtures_web_new(testbed, scenario);
    uv_loop_t loop;
    uv_loop_init(&loop);
    RecordedPerson *person = recorded_person_new(&loop, spec->script, spec->target);
    gboolean written = record_run(spec, testbed, web, person, &loop, error);
    recorded_person_free(person);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return written;
}
