/* Witnesses such as telemetry speak some time after a call's result, so its receipt waits a little,
 * and longer while it would say "unknown". The call then lingers, so that a late observation about
 * it is not put down to another. After that only its id is remembered. */
#include "recorder/call_tracker.h"

#include "base/array.h"
#include "base/json_equal.h"
#include "recorder/scripts.h"

#define SETTLE_US (2 * G_USEC_PER_SEC)
#define SETTLE_UNKNOWN_US (15 * G_USEC_PER_SEC)
#define LINGER_US (30 * G_USEC_PER_SEC)
#define MAX_CALLS 4096
/* More than a conversation can hold. */
#define MAX_PAST_IDS 8192
/* File times come from a clock that runs up to a tick behind. */
#define FILE_CLOCK_LAG_US 10000
#define INTERRUPTED "the person ended the turn before any decision, and "

typedef enum {
    PAST_RETURNED = 1,
    PAST_WITHOUT_RESULT,
} Past;

struct CallTracker {
    TraceSeries *series;
    const Profile *profile;
    Watcher *watcher;
    gboolean has_run_witness;
    GPtrArray *calls;        /* oldest first */
    GHashTable *by_id;       /* the newest of them with each id */
    GHashTable *past;        /* id to Past */
    GHashTable *older;       /* what `past` was when it last filled up */
    GPtrArray *observations; /* that fit no call yet */
    Scripts *scripts;
    gboolean has_reviewer; /* a model now answers the harness's questions */
    gint64 batch;
    gint64 batch_us; /* when it began */
};

CallTracker *call_tracker_new(TraceSeries *series, const Profile *profile, Watcher *watcher)
{
    CallTracker *tracker = g_new0(CallTracker, 1);
    tracker->series = series;
    tracker->profile = profile;
    tracker->watcher = watcher;
    tracker->calls = g_ptr_array_new_with_free_func((GDestroyNotify)tracked_call_free);
    tracker->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    tracker->past = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tracker->older = g_hash_table_new_similar(tracker->past);
    tracker->observations = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
    tracker->scripts = scripts_new();
    return tracker;
}

void call_tracker_set_profile(CallTracker *tracker, const Profile *profile)
{
    tracker->profile = profile;
}

void call_tracker_set_watcher(CallTracker *tracker, Watcher *watcher)
{
    tracker->watcher = watcher;
}

void call_tracker_expect_runs(CallTracker *tracker)
{
    tracker->has_run_witness = TRUE;
}

static Past find_past(const CallTracker *tracker, const char *id)
{
    gpointer past = g_hash_table_lookup(tracker->past, id);
    return GPOINTER_TO_INT(past ? past : g_hash_table_lookup(tracker->older, id));
}

static void remember_past(CallTracker *tracker, const char *id, Past past)
{
    if (g_hash_table_size(tracker->past) == MAX_PAST_IDS) {
        g_hash_table_unref(tracker->older);
        tracker->older = tracker->past;
        tracker->past = g_hash_table_new_similar(tracker->older);
    }
    g_hash_table_insert(tracker->past, g_strdup(id), GINT_TO_POINTER(past));
}

static TrackedCall *open_call(CallTracker *tracker, const char *id)
{
    TrackedCall *call = tracked_call_new(id);
    g_ptr_array_add(tracker->calls, call);
    g_hash_table_replace(tracker->by_id, call->id, call);
    return call;
}

static TrackedCall *find_or_open(CallTracker *tracker, const char *id)
{
    TrackedCall *call = g_hash_table_lookup(tracker->by_id, id);
    if (call)
        return call;
    call = open_call(tracker, id);
    if (find_past(tracker, id)) {
        call->settled = call->forgotten = TRUE;
        call->ended_us = g_get_monotonic_time();
        call->returned = find_past(tracker, id) == PAST_RETURNED;
    }
    return call;
}

/* A harness may run the calls of one reply in turn. */
static gboolean may_have_queued(const CallTracker *tracker, const TrackedCall *call)
{
    ARRAY_EACH (const TrackedCall, earlier, tracker->calls) {
        if (earlier == call)
            break;
        if (earlier->batch == call->batch &&
            (!earlier->has_ended || tracked_call_has_claim(earlier, CLAIM_INTERRUPTED)))
            return TRUE;
    }
    return FALSE;
}

/* A result alone, of a call from before the recording, gets no receipt. */
static void settle(CallTracker *tracker, TrackedCall *call)
{
    if (call->settled)
        return;
    if (tracked_call_has_claim(call, CLAIM_INTERRUPTED) && may_have_queued(tracker, call))
        call->held = INTERRUPTED "the call may have been waiting for an earlier one";
    g_autoptr(Event) receipt = scripts_conclude(tracker->scripts, call, tracker->calls);
    call->settled = TRUE;
    call->verdict = tracked_call_verdict(call);
    if (call->made || call->witnessed)
        trace_series_add(tracker->series, receipt);
}

static void retire(CallTracker *tracker, guint position)
{
    TrackedCall *call = tracker->calls->pdata[position];
    settle(tracker, call);
    remember_past(tracker, call->id, call->returned ? PAST_RETURNED : PAST_WITHOUT_RESULT);
    if (g_hash_table_lookup(tracker->by_id, call->id) == call)
        g_hash_table_remove(tracker->by_id, call->id);
    g_ptr_array_remove_index(tracker->calls, position);
}

/* The newest batch that is running. Older ones are waiting for it, as for a subagent. */
static GPtrArray *running_calls(const CallTracker *tracker)
{
    GPtrArray *running = g_ptr_array_new();
    ARRAY_EACH (TrackedCall, call, tracker->calls) {
        gint64 newest = running->len ? ((TrackedCall *)running->pdata[0])->batch : 0;
        if (!tracked_call_is_running(call) || call->batch < newest)
            continue;
        if (call->batch > newest)
            g_ptr_array_set_size(running, 0);
        g_ptr_array_add(running, call);
    }
    return running;
}

static void check_files_until(CallTracker *tracker, gint64 until_us)
{
    if (!tracker->watcher)
        return;
    g_autoptr(GPtrArray) running = running_calls(tracker);
    watcher_check(tracker->watcher, running, until_us);
}

void call_tracker_check_files(CallTracker *tracker)
{
    check_files_until(tracker, G_MAXINT64);
}

void call_tracker_expect_calls(CallTracker *tracker, gint64 since_us)
{
    check_files_until(tracker, since_us - FILE_CLOCK_LAG_US);
    tracker->batch++;
    tracker->batch_us = since_us;
}

/* Some models give the same id to a call in every turn. */
void call_tracker_add_call(CallTracker *tracker, const Event *event)
{
    const char *id = event->call_id;
    TrackedCall *call = g_hash_table_lookup(tracker->by_id, id);
    if (call && call->made && !call->returned && !(call->by_provider && call->settled)) {
        /* Another reply that holds the open call, as after a retry, shows it but shares its
         * receipt. The provider repeats a call of its own when it has been approved. */
        if (!call->by_provider && call->exchange && event->exchange &&
            call->exchange != event->exchange)
            trace_series_add(tracker->series, event);
        return;
    }
    /* A result can overtake the end of the reply that holds its call, but not the start. One that
     * came before that is of an earlier call with this id, as in a resumed session. */
    gboolean returned_before_reply =
        call && call->returned && event->exchange && call->until_us <= tracker->batch_us;
    if (call && (call->made || returned_before_reply))
        settle(tracker, call);
    gboolean reuses_id = call ? call->settled : find_past(tracker, id) != 0;
    if (!call || call->settled)
        call = open_call(tracker, id);
    call->reuses_id = reuses_id;
    call->made = TRUE;
    call->name = g_strdup(event->call.name);
    call->arguments = json_copy(event->call.arguments);
    call->exchange = event->exchange;
    call->by_provider = event->call.provider;
    trace_series_add(tracker->series, event);
    if (call->by_provider)
        return;
    call->batch = tracker->batch;
    call->from_us = tracker->batch_us;
    if (tracker->has_reviewer)
        call->held = INTERRUPTED "the reviewer may have been holding the call";
}

gboolean call_tracker_knows(const CallTracker *tracker, const char *call_id)
{
    return g_hash_table_contains(tracker->by_id, call_id) || find_past(tracker, call_id);
}

const TrackedCall *call_tracker_find(const CallTracker *tracker, const char *call_id)
{
    return g_hash_table_lookup(tracker->by_id, call_id);
}

const TrackedCall *call_tracker_find_approved(const CallTracker *tracker, const char *name,
                                              const cJSON *arguments)
{
    ARRAY_EACH (const TrackedCall, call, tracker->calls) {
        if (call->by_provider && !call->returned && g_strcmp0(call->name, name) == 0 &&
            tracked_call_decide(call).answer == ANSWER_APPROVE &&
            json_equal(call->arguments, arguments))
            return call;
    }
    return NULL;
}

gboolean call_tracker_has_replaced(const CallTracker *tracker, const WireCall *earlier)
{
    const TrackedCall *call = g_hash_table_lookup(tracker->by_id, earlier->id);
    if (!call || !call->reuses_id)
        return FALSE;
    g_autoptr(cJSON) arguments = tracked_call_read_arguments(earlier);
    return !json_equal(arguments, call->arguments);
}

gboolean call_tracker_wants_result(const CallTracker *tracker, const char *call_id, gboolean latest)
{
    const TrackedCall *call = g_hash_table_lookup(tracker->by_id, call_id);
    if (call)
        return !call->returned;
    Past past = find_past(tracker, call_id);
    return past ? past == PAST_WITHOUT_RESULT : latest;
}

/* The call is added to `ended` if it was running. */
static void add_result(CallTracker *tracker, const Event *event, GPtrArray *ended)
{
    trace_series_add(tracker->series, event);
    TrackedCall *call = find_or_open(tracker, event->call_id);
    if (tracked_call_is_running(call))
        g_ptr_array_add(ended, call);
    call->returned = TRUE;
    call->until_us = MIN(call->until_us, trace_series_time(tracker->series));
    call->ended_us = g_get_monotonic_time();
    WireResult result = {
        .call_id = call->id,
        .text = (char *)(event->result.text ? event->result.text : ""),
        .error = event->result.error,
    };
    tracked_call_read_result(call, tracker->profile, &result, tracker->has_run_witness);
}

static void check_files_of(CallTracker *tracker, const GPtrArray *ended)
{
    if (tracker->watcher && ended->len > 0)
        watcher_check(tracker->watcher, ended, trace_series_time(tracker->series));
}

void call_tracker_add_results(CallTracker *tracker, const GPtrArray *results)
{
    g_autoptr(GPtrArray) ended = g_ptr_array_new();
    ARRAY_EACH (const WireResult, result, results) {
        Event event = {.kind = EVENT_TOOL_RESULT,
                       .call_id = result->call_id,
                       .result = {.text = result->text, .error = result->error}};
        add_result(tracker, &event, ended);
    }
    check_files_of(tracker, ended);
}

gboolean call_tracker_find_marker(const CallTracker *tracker, const char *call_id,
                                  const Marker **marker)
{
    const TrackedCall *call = g_hash_table_lookup(tracker->by_id, call_id);
    if (!call || !call->made || !call->returned)
        return FALSE;
    *marker = tracked_call_standing_marker(call);
    return TRUE;
}

/* The model traffic may have shown the same call already, and a transcript may tell it twice. */
static gboolean is_duplicate(const CallTracker *tracker, const Event *event)
{
    const TrackedCall *call = g_hash_table_lookup(tracker->by_id, event->call_id);
    if (!call || !call->made)
        return find_past(tracker, event->call_id) != 0;
    return !call->returned || call->exchange || !event->call.arguments ||
           json_equal(event->call.arguments, call->arguments);
}

void call_tracker_add_event(CallTracker *tracker, const Event *event)
{
    gint64 time_us = trace_series_time(tracker->series);
    if (event->kind == EVENT_TOOL_CALL && event->call_id) {
        if (is_duplicate(tracker, event))
            return;
        call_tracker_expect_calls(tracker, time_us);
        call_tracker_add_call(tracker, event);
        return;
    }
    if (event->kind == EVENT_TOOL_RESULT && event->call_id) {
        if (!call_tracker_wants_result(tracker, event->call_id, TRUE))
            return;
        g_autoptr(GPtrArray) ended = g_ptr_array_new();
        add_result(tracker, event, ended);
        check_files_of(tracker, ended);
        return;
    }
    if (event->kind == EVENT_SESSION && event->session.reviewer)
        tracker->has_reviewer = strcmp(event->session.reviewer, decider_names[DECIDER_USER]) != 0;
    /* A prompt ends the calls that have no result, as far as files and observations go. */
    if (event->kind == EVENT_PROMPT) {
        check_files_until(tracker, time_us);
        ARRAY_EACH (TrackedCall, call, tracker->calls) {
            if (tracked_call_is_running(call))
                call->until_us = time_us;
        }
    }
    trace_series_add(tracker->series, event);
}

static void update_after_testimony(CallTracker *tracker, TrackedCall *call)
{
    Verdict verdict = tracked_call_verdict(call);
    if (call->settled && (call->forgotten || call->verdict != verdict)) {
        trace_series_warn(tracker->series,
                          "evidence about call %s came after its receipt, and says %s", call->id,
                          verdict_names[verdict]);
        call->verdict = verdict;
        call->forgotten = FALSE;
    }
    /* A rejection may end the turn, and then no result comes. */
    if (!call->ended_us && tracked_call_was_stopped(call))
        call->ended_us = g_get_monotonic_time() + SETTLE_UNKNOWN_US;
}

void call_tracker_testify(CallTracker *tracker, const char *call_id, const Testimony *testimony)
{
    TrackedCall *call = find_or_open(tracker, call_id);
    call->witnessed = TRUE;
    tracked_call_testify(call, testimony);
    update_after_testimony(tracker, call);
}

void call_tracker_distrust(CallTracker *tracker, const char *call_id)
{
    find_or_open(tracker, call_id)->distrusted = TRUE;
}

void call_tracker_set_hook_answer(CallTracker *tracker, const char *call_id,
                                  const HookAnswer *answer)
{
    tracked_call_set_hook_answer(find_or_open(tracker, call_id), answer);
}

void call_tracker_add_observation(CallTracker *tracker, Observation *observation)
{
    g_ptr_array_add(tracker->observations, observation);
}

/* Returns whether it has found its call. */
static gboolean match_observation(CallTracker *tracker, const Observation *observation)
{
    if (scripts_take_observation(tracker->scripts, observation, tracker->profile))
        return TRUE;
    g_autoptr(GPtrArray) found = observation_find_calls(observation, tracker->calls);
    observation_apply(observation, found);
    if (observation->channel_rule->script && found->len == 1)
        scripts_note_return(tracker->scripts, found->pdata[0], observation);
    ARRAY_EACH (TrackedCall, call, observation->channel_rule->says->len > 0 ? found : NULL)
        update_after_testimony(tracker, call);
    return found->len > 0;
}

/* An observation can come before its call: a harness may act on a reply that is still streaming. */
static void match_observations(CallTracker *tracker)
{
    for (guint i = 0; i < tracker->observations->len;) {
        if (match_observation(tracker, tracker->observations->pdata[i]) ||
            tracker->observations->len > MAX_CALLS)
            g_ptr_array_remove_index(tracker->observations, i);
        else
            i++;
    }
}

void call_tracker_add_review(CallTracker *tracker, const char *call_id,
                             const EventReviewer *reviewer)
{
    tracked_call_set_review(find_or_open(tracker, call_id), reviewer);
}

const char *call_tracker_find_quoted(const CallTracker *tracker, const char *text)
{
    g_autoptr(GPtrArray) running = running_calls(tracker);
    const TrackedCall *found = running->len == 1 ? running->pdata[0] : NULL;
    const char *last = NULL;
    ARRAY_EACH (const TrackedCall, call, running->len > 1 ? running : NULL) {
        const char *quote = tracked_call_find_quote(call, text);
        if (quote && (!last || quote >= last)) {
            found = quote == last ? NULL : call;
            last = quote;
        }
    }
    return found ? found->id : NULL;
}

void call_tracker_settle(CallTracker *tracker, const char *call_id)
{
    TrackedCall *call = g_hash_table_lookup(tracker->by_id, call_id);
    if (call)
        settle(tracker, call);
}

void call_tracker_settle_returned(CallTracker *tracker)
{
    match_observations(tracker);
    ARRAY_EACH (TrackedCall, call, tracker->calls) {
        if (call->returned)
            settle(tracker, call);
    }
}

gboolean call_tracker_is_waiting(const CallTracker *tracker, gint64 since_us)
{
    ARRAY_EACH (const TrackedCall, call, tracker->calls) {
        if (!call->settled && (call->ended_us || call->from_us > since_us))
            return TRUE;
    }
    return FALSE;
}

/* When the call is to be settled or, if it has been, retired. */
static gint64 due_time(const CallTracker *tracker, const TrackedCall *call)
{
    if (!call->ended_us || scripts_goes_on(tracker->scripts, call))
        return G_MAXINT64;
    if (call->settled)
        return call->ended_us + LINGER_US;
    return call->ended_us +
           (tracked_call_verdict(call) == VERDICT_UNKNOWN ? SETTLE_UNKNOWN_US : SETTLE_US);
}

gint64 call_tracker_settle_due(CallTracker *tracker)
{
    match_observations(tracker);
    gint64 now_us = g_get_monotonic_time();
    gint64 next_us = G_MAXINT64;
    for (guint i = 0; i < tracker->calls->len;) {
        TrackedCall *call = tracker->calls->pdata[i];
        gint64 due_us = due_time(tracker, call);
        if (tracker->calls->len > MAX_CALLS || (due_us <= now_us && call->settled)) {
            retire(tracker, i);
        } else if (due_us <= now_us) {
            settle(tracker, call);
        } else {
            next_us = MIN(next_us, due_us);
            i++;
        }
    }
    return next_us;
}

void call_tracker_close(CallTracker *tracker)
{
    match_observations(tracker);
    call_tracker_check_files(tracker);
    ARRAY_EACH (TrackedCall, call, tracker->calls)
        settle(tracker, call);
    if (scripts_have_strays(tracker->scripts))
        trace_series_warn(tracker->series,
                          "the harness reported a call from a script that is on no receipt");
    scripts_free(tracker->scripts);
    g_ptr_array_unref(tracker->observations);
    g_hash_table_unref(tracker->by_id);
    g_ptr_array_unref(tracker->calls);
    g_hash_table_unref(tracker->past);
    g_hash_table_unref(tracker->older);
    g_free(tracker);
}
