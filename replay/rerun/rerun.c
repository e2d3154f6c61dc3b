#include "replay/rerun/rerun.h"

#include <string.h>

#include "base/array.h"
#include "replay/rerun/fork.h"
#include "replay/rerun/model.h"
#include "replay/rerun/recorded_home.h"
#include "replay/rerun/recorded_target.h"
#include "replay/rerun/script_channel.h"
#include "replay/rerun/start_doubt.h"
#include "replay/rerun/workspace.h"
#include "run/fixtures.h"
#include "run/hook_check.h"
#include "run/run.h"
#include "trace/fork.h"

/* A trace of `eval` has its scenario in place of a repository. Gives NULL for any other. */
static gboolean read_scenario(const EventStart *start, Scenario **scenario, GError **error)
{
    const cJSON *source = start->scenario.source;
    g_autofree char *text = source ? json_print(source) : NULL;
    *scenario = text ? scenario_parse("the recorded scenario", text, strlen(text), error) : NULL;
    return !text || *scenario;
}

static gboolean add_files(const RerunSpec *spec, Testbed *testbed, const Scenario *scenario,
                          GError **error)
{
    g_autoptr(cJSON) model = cJSON_CreateObject();
    json_set_text(model, "name", spec->script->model);
    return (!scenario || (testbed_add_scenario(testbed, scenario, error) &&
                          fixtures_add(testbed, scenario, error))) &&
           (!spec->script->model || testbed_add_extra(testbed, EXTRA_MODEL, model, error));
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

/* The same where the hooks have the recorded scripts of the repository and, `with_policy`, where
 * the project's own hooks are among them. */
static char *try_hooks(const RerunSpec *spec, gboolean with_policy)
{
    g_autoptr(Target) added = target_new();
    Target trial = *spec->target;
    trial.files = added->files;
    ARRAY_EACH (const PolicyFile, file, spec->target->files)
        target_add_file(&trial, file->path, file->content, file->executable);
    recorded_target_add_repository(&trial, spec->script->recording->start, with_policy);
    return find_broken_hook(&trial, spec->folder);
}

static gboolean has_project_hooks(const EventStart *start)
{
    ARRAY_EACH (const EventFile, file, start->policy_files) {
        if (g_strcmp0(file->scope, "project") == 0 && file->text && strstr(file->text, "hooks"))
            return TRUE;
    }
    return FALSE;
}

/* A program may have started the harness several times, each with options of its own. `target` is
 * the testbed's. */
static void drive_each_launch(Run *run, ReplayModel *model, Target *target)
{
    run_drive(run, replay_model_person(model));
    GStrv first = target->args;
    for (const Event *launch;
         run_is_completed(run) && (launch = replay_model_next_launch(model));) {
        g_auto(GStrv) args = recorded_arguments(target, &launch->start);
        target->args = target->has_recorded_policy && launch->start.command ? args : first;
        testbed_resume(run->testbed, NULL);
        run_drive(run, replay_model_person(model));
        target->args = first;
    }
}

static void record_stale(const Run *run, GStrv paths)
{
    if (*paths)
        recorder_add(run->recorder,
                     &(Event){.kind = EVENT_REPLAY, .replay.stale = (const char *const *)paths});
}

gboolean rerun(const RerunSpec *spec, GError **error)
{
    const EventStart *start = spec->script->recording->start;
    g_autoptr(Scenario) scenario = NULL;
    if (!read_scenario(start, &scenario, error))
        return FALSE;
    Target target = *spec->target;
    g_autoptr(Testbed) testbed = testbed_new(&target, FALSE, spec->folder, error);
    if (!testbed)
        return FALSE;
    recorded_home_write(testbed, start);
    g_auto(GStrv) stale =
        workspace_rebuild(testbed, spec->script->recording, spec->workspace, error);
    if (!stale || !add_files(spec, testbed, scenario, error))
        return FALSE;
    gboolean has_scripts = script_channel_is_needed(spec->script, testbed->profile);
    if (has_scripts && !audit_log_switch_on(testbed, error))
        return FALSE;

    g_autofree char *broken_hook = try_hooks(spec, FALSE);
    /* A project's hook may need more of the repository than a trial has, so this is only a doubt.
     */
    g_autofree char *doubted_hook =
        !broken_hook && has_project_hooks(start) ? try_hooks(spec, TRUE) : NULL;
    g_autoptr(Run) run = run_new(testbed, scenario);
    g_autoptr(ForkedModel) live = spec->live ? forked_model_new(run, spec->live, error) : NULL;
    if (spec->live && !live)
        return FALSE;
    g_autoptr(ReplayModel) model =
        replay_model_new(run, spec->script, live ? forked_model_backend(live) : NULL);
    g_autofree char *parent = g_canonicalize_filename(spec->script->recording->path, NULL);
    ScriptChannel script_channel = script_channel_for(run);
    RunSpec run_spec = {
        .trace_path = spec->trace_path,
        .start = {.replay_of = spec->script->recording->path, .broken_hook = broken_hook},
        .model = replay_model_backend(model),
        .channels = has_scripts ? &script_channel.backend : NULL,
    };
    g_autofree char *parent_sha256 = live ? fork_hash_trace(parent) : NULL;
    if (live)
        run_spec.start.fork = (EventFork){.parent = parent,
                                          .parent_sha256 = parent_sha256,
                                          .exchange = spec->script->last_exchange};
    if (!run_start(run, &run_spec, error))
        return FALSE;
    g_auto(GStrv) stale_at_home = recorded_home_list_stale(spec->script->recording);
    record_stale(run, stale);
    record_stale(run, stale_at_home);
    if (spec->first_run)
        recorder_add(run->recorder,
                     &(Event){.kind = EVENT_REPLAY, .replay.first_run = spec->first_run});
    start_doubt_record(run->recorder, spec->script, &target, doubted_hook);
    drive_each_launch(run, model, &target);
    const char *other_folder = start_doubt_find_other_folder(spec->script);
    if (other_folder && run_is_completed(run))
        run_end_set_outcome(&run->end, EVENT_OUTCOME_FAILED, other_folder);
    replay_model_record_names(model);
    if (live)
        forked_model_finish(live);
    return run_finish(run, error);
}
