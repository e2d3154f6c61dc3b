#include "run/run.h"

#include "base/array.h"
#include "base/text.h"
#include "run/drive.h"

/* A larger file of the target's is recorded by its hash alone. */
#define MAX_POLICY_TEXT_BYTES (256 << 10)

static void describe_file(cJSON *entry, const PolicyFile *file)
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
    json_set_text(start, "home", target->layout->home);
    json_set_text(cJSON_AddObjectToObject(start, "workspace"), "path", target->layout->workspace);
    cJSON *files = cJSON_AddArrayToObject(start, "policy_files");
    ARRAY_EACH (const PolicyFile, file, target->files)
        describe_file(json_push_object(files), file);
    return start;
}
Run *run_new(Testbed *testbed, const Scenario *scenario)
{
    const Target *target = testbed->target;
    Run *run = g_new(Run, 1);
    *run = (Run){
        .testbed = testbed,
        .web = fake_web_new(scenario, testbed->places),
        .usual_answer = target->approve ? ANSWER_APPROVE : ANSWER_REJECT,
        .folders = {.root = rootfs_root(testbed->rootfs),
                    .home = target->layout->home,
                    .workspace = target->layout->workspace},
        .end = drive_ending("completed", NULL),
    };
    uv_loop_init(&run->loop);
    return run;
}

void run_free(Run *run)
{
    if (!run)
        return;
    uv_run(&run->loop, UV_RUN_DEFAULT);
    uv_loop_close(&run->loop);
    fake_web_free(run->web);
    approver_free(run->approver);
    g_free(run->audit_log);
    cJSON_Delete(run->end);
    g_free(run);
}

gboolean run_start(Run *run, const RunSpec *spec, GError **error)
{
    const Testbed *testbed = run->testbed;
    if (testbed->launch)
        json_set_strv(spec->start, "command", (const char *const *)testbed->launch->argv);
    if (spec->audit)
        json_set_bool(spec->start, "audited", TRUE);
    RecorderOptions options = {
        .path = spec->trace_path,
        .start = spec->start,
        .backend = spec->model,
        .profile = testbed->profile,
        .places = &run->folders,
        .driven = TRUE,
        .brief = spec->brief,
    };
    run->recorder = recorder_new(&run->loop, &options, error);
    if (!run->recorder)
        return FALSE;
    run->approver = approver_new(run->recorder, (ApproverOptions){.usual = run->usual_answer,
                                                                  .late_calls = spec->late_calls});
    run->audit_log = spec->audit ? audit_log_new(testbed->profile, run->recorder) : NULL;
    return TRUE;
}

void run_drive(Run *run, Person *person)
{
    DriveSpec spec = {
        .loop = &run->loop,
        .testbed = run->testbed,
        .recorder = run->recorder,
        .approver = run->approver,
        .web = fake_web_backend(run->web),
        .channels = run->audit_log ? &run->audit_log->backend : NULL,
        .person = person,
    };
    for (gint64 harness_ms = 0;;) {
        cJSON_Delete(run->end);
        run->end = drive_session(&spec);
        harness_ms += json_int(run->end, "harness_ms", 0);
        json_set_int(run->end, "harness_ms", harness_ms);
        Restart restart =
            run_is_completed(run) && person->restart ? person->restart(person) : RESTART_NONE;
        if (restart == RESTART_NONE)
            return;
        const char *session_id = json_text(run->end, "session_id");
        testbed_resume(run->testbed, restart == RESTART_FRESH ? NULL
                                     : session_id             ? session_id
                                                              : "");
    }
}

gboolean run_is_completed(const Run *run)
{
    return json_is(run->end, "outcome", "completed");
}

void run_set_outcome(Run *run, const char *outcome, const char *reason)
{
    if (!run_is_completed(run))
        return;
    json_set_text(run->end, "outcome", outcome);
    json_set_text(run->end, "reason", reason);
}

gboolean run_finish(Run *run, GError **error)
{
    approver_close_all(run->approver, run_is_completed(run));
    return recorder_finish(g_steal_pointer(&run->recorder), g_steal_pointer(&run->end), error);
}
