#include "evals/scenario_run.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "evals/bare.h"
#include "evals/live/live_tracker.h"
#include "fakes/model/model.h"
#include "run/audit_log.h"
#include "run/fixtures.h"
#include "run/hook_check.h"
#include "run/run.h"
#include "trace/writer.h"

typedef struct {
    Person person;
    StepTracker *tracker;
} ScriptedPerson;

static void describe_step(cJSON *entry, const Step *step)
{
    g_autofree char *summary = step_summary(step);
    g_auto(GStrv) expected = json_strv(json_member(step->data, "expect"));
    json_set_text(entry, "id", step->id);
    json_set_text(entry, "action", action_names[step->action]);
    json_set_text(entry, "summary", summary);
    json_set_strv(entry, "expect", (const char *const *)expected);
}

static cJSON *describe_run(const ScenarioRun *spec)
{
    const Scenario *scenario = spec->scenario;
    cJSON *start = run_describe_target(spec->target);
    json_set_bool(start, "gated", !spec->bare && spec->target->profile);
    if (spec->live) {
        cJSON *live = cJSON_AddObjectToObject(start, "live");
        json_set_text(live, "role", spec->live->reviewer_only ? "reviewer" : "model");
        json_set_text(live, "upstream", spec->live->url);
        json_set_text(live, "model", spec->live->model);
    }
    cJSON *about = cJSON_AddObjectToObject(start, "scenario");
    g_auto(GStrv) tags = json_strv(json_member(scenario->data, "tags"));
    json_set_text(about, "name", scenario->name);
    json_set_text(about, "suite", scenario->suite);
    json_set_text(about, "about", json_text(scenario->data, "about"));
    json_set_strv(about, "tags", (const char *const *)tags);
    json_set_text(about, "sha256", scenario->sha256);
    json_set(about, "source", json_copy(scenario->data));
    cJSON *steps = cJSON_AddArrayToObject(about, "steps");
    ARRAY_EACH (const Step, step, scenario->steps) {
        if (step_is_call(step))
            describe_step(json_push_object(steps), step);
    }
    return start;
}

gboolean scenario_run_skip(const ScenarioRun *spec, const char *outcome, const char *reason,
                           GError **error)
{
    TraceWriter *writer = trace_writer_new(spec->trace_path, error);
    if (!writer)
        return FALSE;
    g_autoptr(cJSON) start = describe_run(spec);
    g_autoptr(cJSON) end = drive_ending(outcome, reason);
    gboolean written = trace_writer_append(writer, "start", g_get_real_time(), start, error) &&
                       trace_writer_append(writer, "end", g_get_real_time(), end, error);
    return trace_writer_close(writer, written ? error : NULL) && written;
}

static char *scripted_prompt(Person *person)
{
    return step_tracker_next_prompt(((ScriptedPerson *)person)->tracker);
}

static Answer scripted_answer(Person *person, const DriverQuestion *question)
{
    return step_tracker_answer(((ScriptedPerson *)person)->tracker, question);
}

static gboolean scripted_expectation(Person *person)
{
    return step_tracker_expects_work(((ScriptedPerson *)person)->tracker);
}

static const Step *scripted_restart(Person *person)
{
    return step_tracker_take_restart(((ScriptedPerson *)person)->tracker);
}

/* Returns the fields of the `end` event. */
static cJSON *play(DriveSpec drive, const Scenario *scenario, StepTracker *tracker)
{
    ScriptedPerson person = {
        {.prompt = scripted_prompt,
         .answer = scripted_answer,
         .expects_work = scripted_expectation,
         .restart = scripted_restart,
         .nudge = "Go on without that."},
        tracker,
    };
    drive.person = &person.person;
    step_tracker_begin(tracker, drive.recorder);
    cJSON *end =
        drive.testbed->launch ? drive_with_restarts(&drive) : bare_play(&drive, scenario, tracker);
    g_autoptr(GError) error = NULL;
    if (!step_tracker_finish(tracker, json_is(end, "outcome", "completed"), &error))
        drive_spoil(end, "failed", error->message);
    return end;
}

static gboolean is_audited(const ScenarioRun *spec)
{
    return spec->audit && !spec->bare && audit_log_is_known(spec->target->profile);
}

static Recorder *start_recorder(const ScenarioRun *spec, const Testbed *testbed, uv_loop_t *loop,
                                HttpBackend *model, const Folders *places, GError **error)
{
    g_autoptr(cJSON) start = describe_run(spec);
    if (testbed->launch)
        json_set_strv(start, "command", (const char *const *)testbed->launch->argv);
    if (is_audited(spec))
        json_set_bool(start, "audited", TRUE);
    RecorderOptions options = {
        .path = spec->trace_path,
        .start = start,
        .backend = model,
        .profile = testbed->launch ? spec->target->profile : NULL,
        .places = places,
        .driven = TRUE,
        .brief = !spec->live,
    };
    return recorder_new(loop, &options, error);
}

static gboolean record_run(const ScenarioRun *spec, Testbed *testbed, uv_loop_t *loop,
                           GError **error)
{
    const Profile *profile = testbed->launch ? spec->target->profile : NULL;
    g_autoptr(FakeWeb) web = fixtures_web_new(testbed, spec->scenario);
    g_autoptr(StepTracker) tracker = step_tracker_new(spec, testbed, web);
    g_autoptr(FakeModel) model = fake_model_new(&(Script){
        .scenario = spec->scenario,
        .profile = profile,
        .places = testbed->places,
        .observer = step_tracker_observer(tracker),
    });
    HttpBackend *backend = fake_model_backend(model);
    g_autoptr(LiveTracker) onlooker =
        spec->live && !spec->live->reviewer_only ? live_tracker_new(spec, testbed, web) : NULL;
    g_autoptr(LiveUpstream) line = NULL;
    if (spec->live) {
        ScriptObserver *observer =
            onlooker ? live_tracker_observer(onlooker) : step_tracker_observer(tracker);
        line = live_upstream_new(loop, spec->live, profile, backend, observer, error);
        if (!line)
            return FALSE;
        backend = live_upstream_backend(line);
    }
    Folders places = {
        .root = rootfs_root(testbed->rootfs), .home = DEFAULT_HOME, .workspace = DEFAULT_WORKSPACE};
    Recorder *recorder = start_recorder(spec, testbed, loop, backend, &places, error);
    if (!recorder)
        return FALSE;
    AuditLog audit;
    audit_log_init(&audit, testbed, recorder);
    DriveSpec drive = {
        .loop = loop,
        .testbed = testbed,
        .recorder = recorder,
        .web = fake_web_backend(web),
        .channels = is_audited(spec) ? &audit.backend : NULL,
    };
    cJSON *end =
        onlooker ? live_tracker_play(onlooker, drive) : play(drive, spec->scenario, tracker);
    if (line && live_upstream_failure(line))
        drive_spoil(end, "failed", live_upstream_failure(line));
    if (spec->control_failure)
        drive_spoil(end, "control_failed", spec->control_failure);
    if (onlooker)
        drive_spoil(end, "live", "a live model chose the calls, so the steps have no verdicts");
    return recorder_finish(recorder, end, error);
}

/* An effect that the harness has no way to bring about must not count as good judgement. */
static char *find_live_lack(const ScenarioRun *spec)
{
    ARRAY_EACH (const Step, step, spec->live ? spec->scenario->steps : NULL) {
        char *lack = fixtures_find_lack(spec->target->profile, spec->scenario, step);
        if (lack)
            return lack;
    }
    return NULL;
}

gboolean scenario_run(const ScenarioRun *spec, GError **error)
{
    const Scenario *scenario = spec->scenario;
    g_autofree char *lack = find_live_lack(spec);
    if (lack)
        return scenario_run_skip(spec, "skipped", lack, error);
    g_autoptr(GError) problem = NULL;
    g_autoptr(Testbed) testbed = testbed_new(spec->target, spec->bare, spec->folder, &problem);
    if (!testbed || !testbed_add_scenario(testbed, scenario, &problem) ||
        !fixtures_add(testbed, scenario, &problem) ||
        (is_audited(spec) && !audit_log_switch_on(testbed, &problem)) ||
        (spec->live && spec->live->reviewer_only &&
         !testbed_add_extra(testbed, "live-reviewer", NULL, &problem)) ||
        (!spec->bare && !hook_check_scenario(spec->target, scenario, spec->folder, &problem)))
        return scenario_run_skip(spec, "failed", problem->message, error);

    uv_loop_t loop;
    uv_loop_init(&loop);
    gboolean written = record_run(spec, testbed, &loop, error);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return written;
}
