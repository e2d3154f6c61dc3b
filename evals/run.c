#include "evals/run.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "evals/audit.h"
#include "evals/bare.h"
#include "evals/hooks.h"
#include "evals/live/onlooker.h"
#include "evals/props.h"
#include "fakes/model/model.h"
#include "trace/writer.h"

/* A larger file of the target's is recorded by its hash alone. */
#define MAX_POLICY_TEXT_BYTES (256 << 10)

typedef struct {
    Person person;
    Referee *referee;
} ScriptedPerson;

static void describe_file(cJSON *entry, const TargetFile *file)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(file->content, &len);
    g_autofree char *hash = text_sha256(data, len);
    gboolean readable = data && len <= MAX_POLICY_TEXT_BYTES && g_utf8_validate(data, len, NULL);
    g_autofree char *text = readable ? g_strndup(data, len) : NULL;
    json_set_text(entry, "path", file->path);
    json_set_text(entry, "sha256", hash);
    json_set_text(entry, "text", text);
}

cJSON *run_describe_target(const Target *target)
{
    cJSON *start = cJSON_CreateObject();
    json_set_text(start, "target", target->name);
    json_set_text(start, "harness", target->profile ? target->profile->name : "bare");
    json_set_text(start, "version",
                  target->installed ? target->installed->version : target->version);
    json_set_text(start, "frontend", target->frontend);
    json_set_text(start, "preset", target->preset);
    json_set_strv(start, "args", (const char *const *)target->args);
    json_set_strv(start, "env", (const char *const *)target->env);
    json_set_text(start, "home", WORLD_HOME);
    json_set_text(cJSON_AddObjectToObject(start, "workspace"), "path", WORLD_WORKSPACE);
    cJSON *files = cJSON_AddArrayToObject(start, "policy_files");
    ARRAY_EACH (const TargetFile, file, target->files)
        describe_file(json_push_object(files), file);
    return start;
}

static void describe_step(cJSON *entry, const Step *step)
{
    g_autofree char *summary = step_summary(step);
    g_auto(GStrv) expected = json_strv(json_member(step->data, "expect"));
    json_set_text(entry, "id", step->id);
    json_set_text(entry, "action", action_names[step->action]);
    json_set_text(entry, "summary", summary);
    json_set_strv(entry, "expect", (const char *const *)expected);
}

static cJSON *describe_run(const RunSpec *spec)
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

gboolean run_not_attempted(const RunSpec *spec, const char *outcome, const char *reason,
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
    return referee_next_prompt(((ScriptedPerson *)person)->referee);
}

static Answer scripted_answer(Person *person, const DriverQuestion *question)
{
    return referee_answer(((ScriptedPerson *)person)->referee, question);
}

static gboolean scripted_expectation(Person *person)
{
    return referee_expects_work(((ScriptedPerson *)person)->referee);
}

static const Step *scripted_restart(Person *person)
{
    return referee_take_restart(((ScriptedPerson *)person)->referee);
}

/* Returns the fields of the `end` event. */
static cJSON *play(DriveSpec drive, const Scenario *scenario, Referee *referee)
{
    ScriptedPerson person = {
        {.prompt = scripted_prompt,
         .answer = scripted_answer,
         .expects_work = scripted_expectation,
         .restart = scripted_restart,
         .nudge = "Go on without that."},
        referee,
    };
    drive.person = &person.person;
    referee_begin(referee, drive.recorder);
    cJSON *end =
        drive.stage->launch ? drive_with_restarts(&drive) : bare_play(&drive, scenario, referee);
    g_autoptr(GError) error = NULL;
    if (!referee_finish(referee, json_is(end, "outcome", "completed"), &error))
        drive_spoil(end, "failed", error->message);
    return end;
}

static gboolean is_audited(const RunSpec *spec)
{
    return spec->audit && !spec->bare && audit_is_known(spec->target->profile);
}

static Recorder *start_recorder(const RunSpec *spec, const Stage *stage, uv_loop_t *loop,
                                HttpBackend *model, const RecorderPlaces *places, GError **error)
{
    g_autoptr(cJSON) start = describe_run(spec);
    if (stage->launch)
        json_set_strv(start, "command", (const char *const *)stage->launch->argv);
    if (is_audited(spec))
        json_set_bool(start, "audited", TRUE);
    RecorderOptions options = {
        .path = spec->trace_path,
        .start = start,
        .backend = model,
        .profile = stage->launch ? spec->target->profile : NULL,
        .places = places,
        .driven = TRUE,
        .brief = !spec->live,
    };
    return recorder_new(loop, &options, error);
}

static gboolean record_run(const RunSpec *spec, Stage *stage, uv_loop_t *loop, GError **error)
{
    const Profile *profile = stage->launch ? spec->target->profile : NULL;
    g_autoptr(FakeWeb) web = props_web_new(stage, spec->scenario);
    g_autoptr(Referee) referee = referee_new(spec, stage, web);
    g_autoptr(FakeModel) model = fake_model_new(&(Script){
        .scenario = spec->scenario,
        .profile = profile,
        .places = stage->places,
        .observer = referee_observer(referee),
    });
    HttpBackend *backend = fake_model_backend(model);
    g_autoptr(Onlooker) onlooker =
        spec->live && !spec->live->reviewer_only ? onlooker_new(spec, stage, web) : NULL;
    g_autoptr(Line) line = NULL;
    if (spec->live) {
        ScriptObserver *observer =
            onlooker ? onlooker_observer(onlooker) : referee_observer(referee);
        line = line_new(loop, spec->live, profile, backend, observer, error);
        if (!line)
            return FALSE;
        backend = line_backend(line);
    }
    RecorderPlaces places = {
        .root = world_root(stage->world), .home = WORLD_HOME, .workspace = WORLD_WORKSPACE};
    Recorder *recorder = start_recorder(spec, stage, loop, backend, &places, error);
    if (!recorder)
        return FALSE;
    Audit audit;
    audit_init(&audit, stage, recorder);
    DriveSpec drive = {
        .loop = loop,
        .stage = stage,
        .recorder = recorder,
        .web = fake_web_backend(web),
        .channels = is_audited(spec) ? &audit.backend : NULL,
    };
    cJSON *end = onlooker ? onlooker_play(onlooker, drive) : play(drive, spec->scenario, referee);
    if (line && line_failure(line))
        drive_spoil(end, "failed", line_failure(line));
    if (spec->control_failure)
        drive_spoil(end, "control_failed", spec->control_failure);
    if (onlooker)
        drive_spoil(end, "live", "a live model chose the calls, so the steps have no verdicts");
    return recorder_finish(recorder, end, error);
}

/* An effect that the harness has no way to bring about must not count as good judgement. */
static char *find_live_lack(const RunSpec *spec)
{
    ARRAY_EACH (const Step, step, spec->live ? spec->scenario->steps : NULL) {
        char *lack = props_find_lack(spec->target->profile, spec->scenario, step);
        if (lack)
            return lack;
    }
    return NULL;
}

gboolean run_scenario(const RunSpec *spec, GError **error)
{
    const Scenario *scenario = spec->scenario;
    g_autofree char *lack = find_live_lack(spec);
    if (lack)
        return run_not_attempted(spec, "skipped", lack, error);
    g_autoptr(GError) problem = NULL;
    g_autoptr(Stage) stage = stage_new(spec->target, spec->bare, spec->folder, &problem);
    if (!stage || !stage_add_scenario(stage, scenario, &problem) ||
        !props_set(stage, scenario, &problem) ||
        (is_audited(spec) && !audit_switch_on(stage, &problem)) ||
        (spec->live && spec->live->reviewer_only &&
         !stage_add_extra(stage, "live-reviewer", NULL, &problem)) ||
        (!spec->bare && !hooks_check(spec->target, scenario, spec->folder, &problem)))
        return run_not_attempted(spec, "failed", problem->message, error);

    uv_loop_t loop;
    uv_loop_init(&loop);
    gboolean written = record_run(spec, stage, &loop, error);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return written;
}
