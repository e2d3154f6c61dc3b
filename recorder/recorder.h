/* The recorder stands in front of a backend, forwards bytes untouched, and hands a copy to a writer
 * thread that turns it into a trace. Call everything here from the loop's thread. What is handed
 * over reaches the trace in the order of the calls. */
#pragma once

#include <uv.h>

#include "net/backend.h"
#include "policy/folders.h"
#include "profile/profile.h"
#include "recorder/call_tracker.h"
#include "trace/event.h"
#include "verdict/decide.h"

typedef struct Recorder Recorder;

/* Everything is borrowed until recorder_close. */
typedef struct {
    const char *path;
    const Event *start_event;
    HttpBackend *backend;   /* NULL if there is no model traffic */
    const Profile *profile; /* NULL for an unknown harness */
    const Folders *folders; /* NULL to watch no files */
    /* The caller drives the harness and has testimony to give after a call's result, so receipts
     * wait for recorder_close. It also reports the prompts. */
    gboolean driven;
    gboolean has_run_witness; /* as call_tracker_expect_runs says */
    gboolean few_turns;       /* the trace is expected to be small */
    /* Unless this is 0, a new trace is begun in the store each day and at about this size. */
    gint64 max_trace_bytes;
    /* As `tell` in trace_series_new; it is called on the writer thread. Inside recorder_new it
     * also hears which files cannot be watched. */
    void (*on_failure)(const char *message);
} RecorderOptions;

Recorder *recorder_new(uv_loop_t *loop, const RecorderOptions *options, GError **error);

/* What to serve the harness. Borrowed. */
HttpBackend *recorder_backend(Recorder *recorder);

/* Adds a copy of an event. A `tool_call` or `tool_result` given here counts like one seen in model
 * traffic, and gets its receipt. */
void recorder_add(Recorder *recorder, const Event *event);

/* Adds evidence about a call, which need not have been seen yet. `testimony` is copied. */
void recorder_testify(Recorder *recorder, const char *call_id, const Testimony *testimony);

/* Says that a call's tool may be anyone's, as with a target's own MCP server. Words that such a
 * tool can forge then need a second witness. Call it before the result comes. */
void recorder_distrust(Recorder *recorder, const char *call_id);

/* Says what the target's hooks answered about a call in a trial, likewise. `answer` is copied. */
void recorder_set_hook_answer(Recorder *recorder, const char *call_id, const HookAnswer *answer);

/* Sets the `reviewer` of a call's receipt. It is copied. */
void recorder_add_review(Recorder *recorder, const char *call_id, const EventReviewer *reviewer);

/* `data` is taken. `time_us` is when the task was handed over. */
typedef void (*RecorderTask)(CallTracker *tracker, void *data, gint64 time_us);
/* Has the writer thread run `task`, in its turn. */
void recorder_defer(Recorder *recorder, RecorderTask task, void *data);

/* Has `call` called each time that a model's reply begins, before the client has any of it. */
void recorder_call_before_replies(Recorder *recorder,
                                  void (*call)(void *data, const HttpRequest *request), void *data);

/* Whether a reply has held a tool call yet. Blocks until the writer thread is idle. */
gboolean recorder_has_calls(Recorder *recorder);

/* Has `profile`, which is borrowed, read that harness's traffic from now on. `unattended`: nobody
 * can be asked in it. With `folders`, which are copied, the watch on the files begins anew there.
 * Blocks likewise. */
void recorder_set_harness(Recorder *recorder, const Profile *profile, gboolean unattended,
                          const Folders *folders);

/* How many requests for a model turn have come. Blocks as recorder_sync does. */
gint64 recorder_count_turns(Recorder *recorder);

/* The profile's marker for a result in the model traffic of a driven recorder, or NULL. A backend
 * may call it from `open` for the request that holds the result, or later: it waits for the writer
 * thread, but checks no files. `call_id` is that of the WireResult, with whatever the harness added
 * to it, and never its `made_id`. The first result with an id stands. Where a witness
 * has said otherwise by then, the marker says as that does. Borrowed. */
const Marker *recorder_find_marker(Recorder *recorder, const char *call_id);

/* Blocks until all that was handed over is dealt with, and file changes so far are recorded. That
 * includes the request of an exchange that is being opened, so a backend may call it from `open`.
 */
void recorder_sync(Recorder *recorder);

/* Writes the outstanding receipts and the `end` event, and frees the recorder. Close its servers
 * first, and run the loop afterwards. Fails if any part of the trace could not be written. */
gboolean recorder_close(Recorder *recorder, const Event *end, GError **error);
