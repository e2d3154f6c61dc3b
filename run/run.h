/* One run of one target, from a ready testbed to a finished trace. Scripted, live and replayed runs
 * differ only in what answers as the model and in what the person says:
 *
 *     g_autoptr(Run) run = run_new(testbed, scenario);
 *     ...make the model, on run->loop...
 *     if (!run_start(run, &spec, error)) ...
 *     run_drive(run, person);
 *     return run_finish(run, error);
 *
 * The caller tells run->approver of each call that the model sends, and of each result. */
#pragma once

#include "fakes/web/web.h"
#include "run/approver.h"
#include "run/audit_log.h"
#include "run/end.h"
#include "run/person.h"
#include "run/testbed.h"

typedef struct {
    uv_loop_t loop;
    Testbed *testbed;
    FakeWeb *web;
    RunEnd end;
    /* run_start makes these two. The recorder is gone after run_finish. */
    Recorder *recorder;
    Approver *approver;
    /* The rest is private. */
    Folders folders;
    AuditLog *audit_log;
    HttpBackend *channels;
} Run;

/* Both are borrowed. `scenario`, which may be NULL, gives the web server its pages and tools. */
Run *run_new(Testbed *testbed, const Scenario *scenario);
/* Close what the model has on the loop first. */
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Everything is borrowed until run_finish. */
typedef struct {
    const char *trace_path;
    EventStart start; /* what the `start` event has besides the target and its command */
    HttpBackend *model;
    HttpBackend
        *channels;       /* takes the harness's telemetry in place of the audit log; may be NULL */
    gboolean audit;      /* audit_log_switch_on was called */
    gboolean few_turns;  /* as in RecorderOptions */
    gboolean late_calls; /* as in ApproverOptions */
} RunSpec;

/* Begins the trace. If this succeeds, run_finish must follow. */
gboolean run_start(Run *run, const RunSpec *spec, GError **error);

/* Blocks until the harness is gone and the person does not start it again. */
void run_drive(Run *run, Person *person);

/* Whether nothing has gone wrong so far. */
gboolean run_is_completed(const Run *run);

/* Closes the approver's open calls, and ends the trace. Whatever the harness did, the trace says
 * how the run ended; this fails only if it cannot be written. */
gboolean run_finish(Run *run, GError **error);

/* Writes the trace of a run that is not attempted. The target need not be installed. */
gboolean run_skip(const Target *target, const RunSpec *spec, EventOutcome outcome,
                  const char *reason, GError **error);
