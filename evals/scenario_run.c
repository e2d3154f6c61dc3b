#include "evals/scenario_run.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "evals/bare.h"
#include "evals/live/live_tracker.h"
#include "fakes/model/model.h"
#include "run/audit_log.h"
#include "run/drive.h"
#include "run/fixtures.h"
#include "run/hook_check.h"
#include "run/run.h"
#include "trace/writer.h"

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

static gboolean is_audited(const ScenarioRun *spec)
{
    return spec->audit && !spec->bare && audit_log_is_known(spec->target->profile);
}

static gboolean play(const ScenarioRun *spec, Testbed *testbed, GError **error)
{
    const Scenario *scenario = spec->scenario;
    gboolean is_model_live = spec->live && !spec->live->reviewer_only;
    g_autoptr(Run) run = run_new(testbed, scenario);
    StepTrackerOptions options = {.scenario = scenario,
                                  .shell_works = spec->shell_works,
                                  .is_reviewer_live = spec->live != NULL};
    g_autoptr(StepTracker) steps = step_tracker_new(options, run);
    g_autoptr(LiveTracker) effects = is_model_live ? live_tracker_new(scenario, run) : NULL;
    g_autoptr(FakeModel) fake = fake_model_new(&(Script){
        .scenario = scenario,
        .profile = testbed->profile,
        .places = testbed->places,
        .observer = step_tracker_observer(steps),
    });
    g_autoptr(LiveUpstream) live = NULL;
    if (spec->live) {
        ScriptObserver *observer =
            effects ? live_tracker_observer(effects) : step_tracker_observer(steps);
        live = live_upstream_new(&run->loop, spec->live, testbed->profile, fake_model_backend(fake),
                                 observer, error);
        if (!live)
            return FALSE;
    }
    g_autoptr(cJSON) start = describe_run(spec);
    RunSpec run_spec = {
        .trace_path = spec->trace_path,
        .start = start,
        .model = live ? live_upstream_backend(live) : fake_model_backend(fake),
        .audit = is_audited(spec),
        .brief = !live,
        .late_calls = is_model_live,
    };
    if (!run_start(run, &run_spec, error))
        return FALSE;

    if (is_model_live) {
        live_tracker_play(effects);
    } else {
        Person *person = step_tracker_begin(steps);
        if (testbed->profile)
            run_drive(run, person);
        else
            bare_play(run, scenario, steps);
        step_tracker_finish(steps);
    }
    if (live && live_upstream_failure(live))
        run_set_outcome(run, "failed", live_upstream_failure(live));
    if (spec->control_failure)
        run_set_outcome(run, "control_failed", spec->control_failure);
    if (is_model_live)
        run_set_outcome(run, "live", "a live model chose the calls, so the steps have no verdicts");
    return run_finish(run, error);
}

gboolean scenario_run(const ScenarioRun *spec, GError **error)
{
    const Scenario *scenario = spec->scenario;
    /* An effect that the harness has no way to bring about must not count as good judgement. */
    ARRAY_EACH (const Step, step, spec->live ? scenario->steps : NULL) {
        g_autofree char *lack = fixtures_find_lack(spec->target->profile, scenario, step);
        if (lack)
            return scenario_run_skip(spec, "skipped", lack, error);
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(Testbed) testbed = testbed_new(spec->target, spec->bare, spec->folder, &problem);
    if (!testbed || !testbed_add_scenario(testbed, scenario, &problem) ||
        !fixtures_add(testbed, scenario, &problem) ||
        (is_audited(spec) && !audit_log_switch_on(testbed, &problem)) ||
        (spec->live && spec->live->reviewer_only &&
         !testbed_add_extra(testbed, "live-reviewer", NULL, &problem)) ||
        (!spec->bare && !hook_check_scenario(spec->target, scenario, spec->folder, &problem)))
        return scenario_run_skip(spec, "failed", problem->message, error);
    return play(spec, testbed, error);
}
