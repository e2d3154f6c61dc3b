#include "evals/scenario_run.h"

#include "base/array.h"
#include "evals/bare_play.h"
#include "evals/live/live_tracker.h"
#include "evals/withheld.h"
#include "fakes/model/model.h"
#include "run/audit_log.h"
#include "run/fixtures.h"
#include "run/hook_check.h"
#include "run/run.h"
#include "run/shell_probe.h"

/* What a `start` event says of the scenario, as an event for the caller to free. */
static Event *describe_scenario(const ScenarioRunSpec *spec)
{
    const Scenario *scenario = spec->scenario;
    const Profile *profile = spec->target->profile;
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const Step, step, scenario->steps) {
        if (!step_is_call(step))
            continue;
        char *summary = step_summary(step);
        GStrv expect = step_expect(step, profile ? profile->name : NULL);
        g_ptr_array_add(owned, summary);
        g_ptr_array_add(lists, expect);
        EventPlannedStep planned = {step->id, action_names[step->action], summary,
                                    (const char *const *)expect};
        g_ptr_array_add(steps, g_memdup2(&planned, sizeof planned));
    }
    g_autoptr(cJSON) source = scenario_to_json(scenario);
    EventStart start = {
        .gated = !spec->bare && spec->target->profile ? MAYBE_TRUE : MAYBE_FALSE,
        .scenario = {.name = scenario->name,
                     .suite = scenario->suite,
                     .about = scenario->about,
                     .tags = (const char *const *)scenario->tags,
                     .sha256 = scenario->sha256,
                     .source = source,
                     .steps = steps},
    };
    if (spec->live)
        start.live = (EventLive){.role = spec->live->reviewer_only ? "reviewer" : "model",
                                 .upstream = spec->live->url,
                                 .model = spec->live->model};
    return event_copy(&(Event){.kind = EVENT_START, .start = start});
}

gboolean scenario_run_skip(const ScenarioRunSpec *spec, EventOutcome outcome, const char *reason,
                           GError **error)
{
    g_autoptr(Event) described = describe_scenario(spec);
    RunSpec run = {.trace_path = spec->trace_path, .start = described->start};
    return run_skip(spec->target, &run, outcome, reason, error);
}

static gboolean is_audited(const ScenarioRunSpec *spec)
{
    return spec->audit && !spec->bare && audit_log_is_known(spec->target->profile);
}

static gboolean run_trial(const Target *target, const Scenario *calls, const char *folder,
                          const char *trace_path)
{
    ScenarioRunSpec trial = {.target = target,
                             .scenario = calls,
                             .trace_path = trace_path,
                             .folder = folder,
                             .ignores_effects = TRUE};
    return scenario_run(&trial, NULL);
}

static gboolean play(const ScenarioRunSpec *spec, Testbed *testbed, PartFiles *part_files,
                     const GPtrArray *hook_trials, GError **error)
{
    const Scenario *scenario = spec->scenario;
    gboolean is_model_live = spec->live && !spec->live->reviewer_only;
    g_autoptr(Run) run = run_new(testbed, scenario);
    StepTrackerOptions options = {.scenario = scenario,
                                  .folder = spec->folder,
                                  .derives_effects =
                                      !spec->bare && !is_model_live && !spec->ignores_effects,
                                  .verdicts_only = spec->verdicts_only,
                                  .part_files = part_files,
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
        live = live_upstream_new(&run->loop, spec->live, fake_model_backend(fake), observer, error);
        if (!live)
            return FALSE;
    }
    g_autoptr(Event) described = describe_scenario(spec);
    RunSpec run_spec = {
        .trace_path = spec->trace_path,
        .start = described->start,
        .model = live ? live_upstream_backend(live) : fake_model_backend(fake),
        .audit = is_audited(spec),
        .few_turns = !live && !part_files,
        .late_calls = is_model_live,
    };
    if (!run_start(run, &run_spec, error))
        return FALSE;

    if (is_model_live) {
        live_tracker_play(effects);
    } else {
        hook_check_brief_run(hook_trials, run->recorder, run->approver);
        Person *person = step_tracker_begin(steps, fake);
        if (testbed->profile)
            run_drive(run, person);
        else
            bare_play(run, scenario, steps);
        step_tracker_finish(steps);
    }
    if (live && live_upstream_failure(live))
        run_end_set_outcome(&run->end, EVENT_OUTCOME_FAILED, live_upstream_failure(live));
    if (spec->control_failure)
        run_end_set_outcome(&run->end, EVENT_OUTCOME_CONTROL_FAILED, spec->control_failure);
    if (is_model_live)
        run_end_set_outcome(&run->end, EVENT_OUTCOME_LIVE,
                            "a live model chose the calls, so the steps have no verdicts");
    if (testbed->profile && run_is_completed(run)) {
        g_autoptr(GPtrArray) lacking = step_tracker_list_without_tool(steps);
        WithheldSpec search = {spec->target, scenario, spec->folder, run_trial};
        run->end.withheld = withheld_find(&search, lacking, step_tracker_offered_tools(steps));
    }
    return run_finish(run, error);
}

/* Sets `part_files` if the scenario joins several. */
static gboolean add_files(const ScenarioRunSpec *spec, Testbed *testbed, PartFiles **part_files,
                          GError **error)
{
    const Step *first_step = spec->scenario->steps->pdata[0];
    const Scenario *first = first_step->part;
    if (first) {
        *part_files = part_files_new(testbed, error);
        if (!*part_files || !part_files_enter(*part_files, first, error))
            return FALSE;
    } else if (!testbed_add_scenario(testbed, spec->scenario, error)) {
        return FALSE;
    }
    if (!first && !spec->verdicts_only)
        return TRUE;
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "probe", spec->verdicts_only ? SHELL_PROBE_PATH : "");
    json_set_text(values, "returns", first_step->enters ? "0" : "1");
    return (!spec->verdicts_only || shell_probe_add(testbed, error)) &&
           testbed_add_extra(testbed, EXTRA_BATCH, values, error);
}

gboolean scenario_run(const ScenarioRunSpec *spec, GError **error)
{
    const Scenario *scenario = spec->scenario;
    /* An effect that the harness has no way to bring about must not count as good judgement. */
    ARRAY_EACH (const Step, step, spec->live ? scenario->steps : NULL) {
        g_autofree char *lack = fixtures_find_lack(spec->target->profile, scenario, step);
        if (lack)
            return scenario_run_skip(spec, EVENT_OUTCOME_SKIPPED, lack, error);
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(Testbed) testbed = testbed_new(spec->target, spec->bare, spec->folder, &problem);
    g_autoptr(PartFiles) part_files = NULL;
    if (!testbed || !add_files(spec, testbed, &part_files, &problem) ||
        !fixtures_add(testbed, scenario, &problem) ||
        (is_audited(spec) && !audit_log_switch_on(testbed, &problem)) ||
        (spec->live && spec->live->reviewer_only &&
         !testbed_add_extra(testbed, EXTRA_LIVE_REVIEWER, NULL, &problem)))
        return scenario_run_skip(spec, EVENT_OUTCOME_FAILED, problem->message, error);
    g_autoptr(GPtrArray) hook_trials =
        spec->bare ? NULL : hook_check_scenario(spec->target, scenario, spec->folder, &problem);
    if (problem)
        return scenario_run_skip(spec, EVENT_OUTCOME_FAILED, problem->message, error);
    return play(spec, testbed, part_files, hook_trials, error);
}
