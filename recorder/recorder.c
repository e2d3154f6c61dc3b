#include "recorder/recorder.h"

#include "profile/identify.h"
#include "recorder/state.h"
#include "recorder/tee.h"
#include "recorder/tracked_call.h"

/* How often an idle recorder looks whether the day has ended. The clock may be set meanwhile. */
#define CLOCK_CHECK_US (30 * G_USEC_PER_SEC)
/* How long a receipt that is due waits for other events to be written with. */
#define RECEIPT_WAIT_US (G_USEC_PER_SEC / 2)

struct Recorder {
    RecorderState state;
    Folders folders;
    Watcher *watcher;
    Worker *worker;
    Tee tee;
};

typedef struct {
    RecorderTask task;
    void *data;
} Deferred;

static gint64 work_when_idle(void *context)
{
    RecorderState *state = context;
    if (state->driven)
        return G_MAXINT64;
    trace_series_set_time(state->series, g_get_real_time());
    trace_series_hold(state->series);
    gint64 due_us = call_tracker_settle_due(state->tracker);
    trace_series_release(state->series);
    if (due_us != G_MAXINT64)
        due_us += RECEIPT_WAIT_US;
    if (!state->max_trace_bytes)
        return due_us;
    recorder_state_at(state, g_get_real_time());
    return MIN(due_us, g_get_monotonic_time() + CLOCK_CHECK_US);
}

/* Now, while nothing else is to be written, so that the first request need not wait for them. */
static void load_profiles(void *context, void *data, gint64 time_us)
{
    identify_profiles();
}

Recorder *recorder_new(uv_loop_t *loop, const RecorderOptions *options, GError **error)
{
    TraceSeries *series = trace_series_new(options->path, options->on_failure, error);
    if (!series)
        return NULL;
    if (options->few_turns)
        trace_series_expect_little(series);
    if (options->max_trace_bytes)
        trace_series_continue_in_store(series, "proxy");
    trace_series_add(series, options->start_event);
    Recorder *recorder = g_new0(Recorder, 1);
    if (options->folders) {
        recorder->folders = *options->folders;
        recorder->folders.unwatched = trace_series_path(series);
        recorder->watcher =
            watcher_new(series, options->profile, &recorder->folders, options->on_failure);
    }
    recorder->state = (RecorderState){
        .series = series,
        .tracker = call_tracker_new(series, options->profile, recorder->watcher),
        .reader = wire_reader_new(),
        .background = background_turns_new(),
        .unknown_kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .named = options->profile,
        .profile = options->profile,
        .driven = options->driven,
        .max_trace_bytes = options->max_trace_bytes,
        .markers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    if (options->has_run_witness)
        call_tracker_expect_runs(recorder->state.tracker);
    recorder->state.mcp = mcp_http_new(recorder->state.tracker);
    recorder->worker = worker_new(loop, work_when_idle, &recorder->state);
    tee_init(&recorder->tee, options->backend, recorder->worker);
    if (options->backend && !options->profile) {
        worker_push(recorder->worker, load_profiles, NULL, 0);
        worker_wake(recorder->worker);
    }
    return recorder;
}

HttpBackend *recorder_backend(Recorder *recorder)
{
    return &recorder->tee.front;
}

static void run_deferred(void *context, void *data, gint64 time_us)
{
    g_autofree Deferred *deferred = data;
    deferred->task(recorder_state_at(context, time_us)->tracker, deferred->data, time_us);
}

void recorder_defer(Recorder *recorder, RecorderTask task, void *data)
{
    Deferred *deferred = g_new(Deferred, 1);
    *deferred = (Deferred){task, data};
    worker_push(recorder->worker, run_deferred, deferred, 0);
    worker_wake(recorder->worker);
}

static void write_event(CallTracker *tracker, void *data, gint64 time_us)
{
    g_autoptr(Event) event = data;
    call_tracker_add_event(tracker, event);
}

void recorder_add(Recorder *recorder, const Event *event)
{
    recorder_defer(recorder, write_event, event_copy(event));
}

static void write_testimony(CallTracker *tracker, void *data, gint64 time_us)
{
    TrackedCall *holder = data;
    call_tracker_testify(tracker, holder->id, &g_array_index(holder->testimonies, Testimony, 0));
    tracked_call_free(holder);
}

void recorder_testify(Recorder *recorder, const char *call_id, const Testimony *testimony)
{
    TrackedCall *holder = tracked_call_new(call_id);
    tracked_call_testify(holder, testimony);
    recorder_defer(recorder, write_testimony, holder);
}

static void note_distrust(CallTracker *tracker, void *data, gint64 time_us)
{
    g_autofree char *call_id = data;
    call_tracker_distrust(tracker, call_id);
}

void recorder_distrust(Recorder *recorder, const char *call_id)
{
    recorder_defer(recorder, note_distrust, g_strdup(call_id));
}

static void note_hook_answer(CallTracker *tracker, void *data, gint64 time_us)
{
    TrackedCall *holder = data;
    call_tracker_set_hook_answer(tracker, holder->id, &holder->hook_answer);
    tracked_call_free(holder);
}

void recorder_set_hook_answer(Recorder *recorder, const char *call_id, const HookAnswer *answer)
{
    TrackedCall *holder = tracked_call_new(call_id);
    tracked_call_set_hook_answer(holder, answer);
    recorder_defer(recorder, note_hook_answer, holder);
}

static void write_review(CallTracker *tracker, void *data, gint64 time_us)
{
    g_autoptr(Event) gate = data;
    /* Its members are left empty, so that none is written over what an agent reported. */
    EventReviewer reviewer = {.stored = gate->gate.reviewer.stored};
    call_tracker_add_review(tracker, gate->call_id, &reviewer);
}

void recorder_add_review(Recorder *recorder, const char *call_id, const EventReviewer *reviewer)
{
    Event gate = {.kind = EVENT_GATE, .call_id = call_id, .gate.reviewer = *reviewer};
    recorder_defer(recorder, write_review, event_copy(&gate));
}

void recorder_call_before_replies(Recorder *recorder,
                                  void (*call)(void *data, const HttpRequest *request), void *data)
{
    recorder->tee.before_reply = call;
    recorder->tee.data = data;
}

gboolean recorder_has_calls(Recorder *recorder)
{
    worker_drain(recorder->worker);
    return recorder->state.has_calls;
}

typedef struct {
    Recorder *recorder;
    const Profile *profile;
    gboolean unattended;
    const Folders *folders;
} HarnessChange;

static void change_harness(void *context, void *data, gint64 time_us)
{
    const HarnessChange *change = data;
    Recorder *recorder = change->recorder;
    RecorderState *state = recorder_state_at(context, time_us);
    state->launched = change->profile;
    state->unattended = change->unattended;
    if (!change->folders || !recorder->watcher)
        return;
    watcher_free(recorder->watcher);
    recorder->folders.home = g_intern_string(change->folders->home);
    recorder->folders.workspace = g_intern_string(change->folders->workspace);
    recorder->watcher = watcher_new(state->series, change->profile, &recorder->folders, NULL);
    call_tracker_set_watcher(state->tracker, recorder->watcher);
}

void recorder_set_harness(Recorder *recorder, const Profile *profile, gboolean unattended,
                          const Folders *folders)
{
    HarnessChange change = {recorder, profile, unattended, folders};
    worker_push(recorder->worker, change_harness, &change, 0);
    worker_drain(recorder->worker);
}

gint64 recorder_count_turns(Recorder *recorder)
{
    worker_drain(recorder->worker);
    return recorder->state.turns;
}

const Marker *recorder_find_marker(Recorder *recorder, const char *call_id)
{
    worker_drain(recorder->worker);
    return g_hash_table_lookup(recorder->state.markers, call_id);
}

static void write_files(void *context, void *data, gint64 time_us)
{
    call_tracker_check_files(recorder_state_at(context, time_us)->tracker);
}

void recorder_sync(Recorder *recorder)
{
    worker_push(recorder->worker, write_files, NULL, 0);
    worker_drain(recorder->worker);
}

gboolean recorder_close(Recorder *recorder, const Event *end, GError **error)
{
    worker_close(recorder->worker);
    RecorderState *state = &recorder->state;
    trace_series_set_time(state->series, g_get_real_time());
    mcp_http_finish(state->mcp);
    background_turns_finish(state->background, state->series);
    trace_series_hold(state->series);
    call_tracker_close(state->tracker);
    trace_series_release(state->series);
    Event last = *end;
    if (recorder->watcher)
        last.end.unwatched = watcher_why_incomplete(recorder->watcher);
    trace_series_add(state->series, &last);
    gboolean written = trace_series_close(state->series, error);
    watcher_free(recorder->watcher);
    for (size_t i = 0; i < G_N_ELEMENTS(state->contexts); i++)
        event_free(state->contexts[i]);
    g_hash_table_unref(state->markers);
    g_hash_table_unref(state->unknown_kinds);
    wire_reader_free(state->reader);
    g_bytes_unref(state->last_body);
    g_free(state->last_prompt);
    g_free(recorder);
    return written;
}
