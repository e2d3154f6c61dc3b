/* The tool calls of a recording. Events are borrowed. The tracker writes each call and result once,
 * gathers what the witnesses say, gives out the receipts, and puts file changes down to calls. */
#pragma once

#include "recorder/observation.h"
#include "recorder/trace_series.h"
#include "recorder/tracked_call.h"
#include "recorder/watcher.h"
#include "verdict/decide.h"
#include "wire/turn.h"

typedef struct CallTracker CallTracker;

/* All is borrowed. `profile` and `watcher` may be NULL. */
CallTracker *call_tracker_new(TraceSeries *series, const Profile *profile, Watcher *watcher);
/* Writes the last file changes and the outstanding receipts, and frees the tracker. */
void call_tracker_close(CallTracker *tracker);

/* Whose markers read the results from now on. May be NULL. */
void call_tracker_set_profile(CallTracker *tracker, const Profile *profile);
/* What looks at the files from now on. Borrowed. */
void call_tracker_set_watcher(CallTracker *tracker, Watcher *watcher);
/* Says that a witness beside the results tells which calls ran, so forgeable markers count. */
void call_tracker_expect_runs(CallTracker *tracker);

/* Says that the calls which come next cannot have started before `since_us`. */
void call_tracker_expect_calls(CallTracker *tracker, gint64 since_us);
/* A call in a model's reply. */
void call_tracker_add_call(CallTracker *tracker, const Event *event);

/* Whether the call has been heard of. */
gboolean call_tracker_knows(const CallTracker *tracker, const char *call_id);
/* NULL if it has not been heard of, or only long ago. Borrowed. */
const TrackedCall *call_tracker_find(const CallTracker *tracker, const char *call_id);
/* The provider's oldest such call that the client has approved, and that has no result; or NULL. */
const TrackedCall *call_tracker_find_approved(const CallTracker *tracker, const char *name,
                                              const cJSON *arguments);
/* Whether a call in a request's history has since passed its id on to one with other arguments. */
gboolean call_tracker_has_replaced(const CallTracker *tracker, const WireCall *earlier);
/* Whether a result in a request is news. `latest`: it comes after the model's last message. */
gboolean call_tracker_wants_result(const CallTracker *tracker, const char *call_id,
                                   gboolean latest);
/* The WireResults that came back together. */
void call_tracker_add_results(CallTracker *tracker, const GPtrArray *results);
/* Whether the call and its result were both seen. If so, sets `marker`, perhaps to NULL. */
gboolean call_tracker_find_marker(const CallTracker *tracker, const char *call_id,
                                  const Marker **marker);

/* An event of any kind, from outside the model traffic. A call or result needs a `call_id`. */
void call_tracker_add_event(CallTracker *tracker, const Event *event);

void call_tracker_testify(CallTracker *tracker, const char *call_id, const Testimony *testimony);
/* As recorder_distrust and recorder_set_hook_answer. */
void call_tracker_distrust(CallTracker *tracker, const char *call_id);
void call_tracker_set_hook_answer(CallTracker *tracker, const char *call_id,
                                  const HookAnswer *answer);
/* It is matched to a call by call_tracker_settle_due or call_tracker_close. */
void call_tracker_add_observation(CallTracker *tracker, Observation *observation /* taken */);
/* The receipt's `reviewer`. A later review of the same call replaces it. */
void call_tracker_add_review(CallTracker *tracker, const char *call_id,
                             const EventReviewer *reviewer);

/* The id of the running call that `text` is about: the only one, or the one whose arguments it
 * quotes last. NULL if that cannot be told. Borrowed. */
const char *call_tracker_find_quoted(const CallTracker *tracker, const char *text);

/* Writes the file changes so far. */
void call_tracker_check_files(CallTracker *tracker);

/* Writes a call's receipt now, for a caller who knows that no witness has more to say. */
void call_tracker_settle(CallTracker *tracker, const char *call_id);

/* Writes the receipts of the calls that have returned, without waiting for more witnesses. */
void call_tracker_settle_returned(CallTracker *tracker);
/* Whether a call waits for its receipt, or was made after `since_us` and waits for its result. */
gboolean call_tracker_is_waiting(const CallTracker *tracker, gint64 since_us);

/* Writes the receipts whose witnesses have had time to speak. Returns the monotonic time at which
 * the next is due, or G_MAXINT64. */
gint64 call_tracker_settle_due(CallTracker *tracker);
