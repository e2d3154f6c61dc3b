#include "run/run.h"

#include "run/drive.h"
#include "run/start_event.h"
#include "trace/writer.h"

Run *run_new(Testbed *testbed, const Scenario *scenario)
{
    Run *run = g_new(Run, 1);
    *run = (Run){
        .testbed = testbed,
        .web = fake_web_new(scenario, testbed->places),
        .folders = target_folders(testbed->target),
        .end = {.outcome = EVENT_OUTCOME_COMPLETED},
    };
    run->folders.root = rootfs_root(testbed->rootfs);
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
    run_end_clear(&run->end);
    g_free(run);
}

gboolean run_start(Run *run, const RunSpec *spec, GError **error)
{
    const Testbed *testbed = run->testbed;
    EventStart own = spec->start;
    own.command = testbed->launch ? (const char *const *)testbed->launch->argv : NULL;
    own.audited = spec->audit;
    g_autoptr(Event) start = run_start_event(testbed->target, &own);
    RecorderOptions options = {
        .path = spec->trace_path,
        .start_event = start,
        .backend = spec->model,
        .profile = testbed->profile,
        .folders = &run->folders,
        .driven = TRUE,
        .few_turns = spec->few_turns,
    };
    run->recorder = recorder_new(&run->loop, &options, error);
    if (!run->recorder)
        return FALSE;
    ApproverOptions answering = {
        .usual = testbed->target->approve ? ANSWER_APPROVE : ANSWER_REJECT,
        .late_calls = spec->late_calls,
    };
    run->approver = approver_new(run->recorder, answering);
    run->audit_log = spec->audit ? audit_log_new(testbed->profile, run->recorder) : NULL;
    run->channels = run->audit_log ? &run->audit_log->backend : spec->channels;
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
        .channels = run->channels,
        .person = person,
    };
    for (;;) {
        drive_session(&spec, &run->end);
        Restart restart =
            run_is_completed(run) && person->restart ? person->restart(person) : RESTART_NONE;
        if (restart == RESTART_NONE)
            return;
        const char *session_id = run->end.session_id ? run->end.session_id : "";
        testbed_set_more_args(run->testbed, NULL);
        testbed_resume(run->testbed, restart == RESTART_RESUME ? session_id : NULL);
    }
}

gboolean run_is_completed(const Run *run)
{
    return run->end.outcome == EVENT_OUTCOME_COMPLETED;
}

gboolean run_finish(Run *run, GError **error)
{
    approver_close_all(run->approver, run_is_completed(run));
    Event end = {
        .kind = EVENT_END,
        .end = {.outcome = run->end.outcome,
                .reason = run->end.reason,
                .exit_status = run->end.exit_status,
                .harness_ms = run->end.harness_ms,
                .session_id = run->end.session_id,
                .withheld = (const char *const *)run->end.withheld},
    };
    return recorder_close(g_steal_pointer(&run->recorder), &end, error);
}

gboolean run_skip(const Target *target, const RunSpec *spec, EventOutcome outcome,
                  const char *reason, GError **error)
{
    TraceWriter *writer = trace_writer_new(spec->trace_path, error);
    if (!writer)
        return FALSE;
    g_autoptr(Event) start = run_start_event(target, &spec->start);
    Event end = {.kind = EVENT_END, .end = {.outcome = outcome, .reason = reason}};
    gboolean written = trace_writer_write(writer, start, g_get_real_time(), error) &&
                       trace_writer_write(writer, &end, g_get_real_time(), error);
    return trace_writer_close(writer, written ? error : NULL) && written;
}
