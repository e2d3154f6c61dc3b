#include "recorder/request_events.h"

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "profile/signs.h"
#include "recorder/context_event.h"
#include "trace/event_text.h"

/* What a harness adds in the person's name comes wrapped in a tag. */
#define INJECTED "(?s)\\A\\s*(<[a-z][\\w-]*[ >].*</[\\w -]+>\\s*)?\\z"

/* Some models give the same id to a call in every turn. A retry or a request for a summary then
 * holds only the result of an earlier call than the one that is open. `at` is the result's message.
 */
static gboolean is_outdated(const RecorderState *state, const WireRequest *request, guint at,
                            const char *call_id)
{
    for (guint i = request->messages->len; i-- > 0;) {
        ARRAY_EACH (const WireCall, call,
                    ((const WireMessage *)request->messages->pdata[i])->calls) {
            if (strcmp(call->id, call_id) == 0)
                return i > at || call_tracker_has_replaced(state->tracker, call);
        }
    }
    return FALSE;
}

/* Where nobody can be asked, what ran went unasked. Words that a tool could have put out do not
 * show that it ran. */
static void note_unasked(RecorderState *state, const GPtrArray *results)
{
    static const Testimony unasked = {.witness = "frontend", .claim = CLAIM_UNASKED};
    ARRAY_EACH (const WireResult, result, results) {
        const Marker *marker = NULL;
        call_tracker_find_marker(state->tracker, result->call_id, &marker);
        if (marker && marker->claim == CLAIM_RAN && !marker->forgeable)
            call_tracker_testify(state->tracker, result->call_id, &unasked);
    }
}

/* Later requests repeat the answer. One about a call from before the recording began counts only if
 * it is `latest`. */
static void read_approval(RecorderState *state, const WireResult *answer, gboolean latest)
{
    const TrackedCall *call = call_tracker_find(state->tracker, answer->call_id);
    gboolean is_news = call ? call->by_provider && !call->settled && !tracked_call_has_answer(call)
                            : latest && !call_tracker_knows(state->tracker, answer->call_id);
    const char *reason = strstr(answer->text, ": ");
    Testimony testimony = {
        .witness = PROVIDER_WITNESS,
        .claim = CLAIM_ASKED,
        .answer = answer->approved == MAYBE_TRUE ? ANSWER_APPROVE : ANSWER_REJECT,
        .reason = reason ? reason + strlen(": ") : NULL,
        .decided_us = trace_series_time(state->series),
    };
    if (is_news && *answer->call_id)
        call_tracker_testify(state->tracker, answer->call_id, &testimony);
}

/* Goes backwards, so that the last result with an id is taken. A result of a call from before the
 * recording began counts only in the tail. */
static void read_results(RecorderState *state, const WireRequest *request, guint tail)
{
    g_autoptr(GPtrArray) fresh = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) later = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = request->messages->len; i-- > 0;) {
        const GPtrArray *results = ((const WireMessage *)request->messages->pdata[i])->results;
        for (guint j = results->len; j-- > 0;) {
            WireResult result = *(const WireResult *)results->pdata[j];
            if (result.approved != MAYBE_UNKNOWN) {
                read_approval(state, &result, i >= tail);
                continue;
            }
            if (result.made_id && call_tracker_knows(state->tracker, result.made_id))
                result.call_id = result.made_id;
            if (call_tracker_wants_result(state->tracker, result.call_id, i >= tail) &&
                g_hash_table_add(later, result.call_id) &&
                !is_outdated(state, request, i, result.call_id))
                g_ptr_array_insert(fresh, 0, g_memdup2(&result, sizeof result));
        }
    }
    call_tracker_add_results(state->tracker, fresh);
    if (state->unattended && state->profile == state->launched)
        note_unasked(state, fresh);
}

/* A step's command can send a request of its own, with a made-up result for its call. The harness's
 * result then comes second, and in the tail. A harness trims only results that are older. */
static void dispute_results(RecorderState *state, const WireRequest *request, guint tail)
{
    static const Testimony disputed = {
        .witness = "request",
        .claim = CLAIM_DISPUTED,
        .reason =
            "the model was sent two different results for this call, so one is not the harness's",
    };
    for (guint i = tail; i < request->messages->len; i++) {
        const WireMessage *message = request->messages->pdata[i];
        ARRAY_EACH (const WireResult, result, message->results) {
            const TrackedCall *call = call_tracker_find(
                state->tracker, result->made_id ? result->made_id : result->call_id);
            call = call ? call : call_tracker_find(state->tracker, result->call_id);
            if (call && call->returned && !call->by_provider &&
                tracked_call_is_contradicted(call, state->profile, result))
                call_tracker_testify(state->tracker, call->id, &disputed);
        }
    }
}

static const char *find_tool(const WireRequest *request, const char *call_id)
{
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireCall, call, message->calls) {
            if (strcmp(call->id, call_id) == 0)
                return call->name;
        }
    }
    return NULL;
}

/* A harness may change a call's id, so that no reply held it. Then the request names the tool. */
static void keep_markers(RecorderState *state, const WireRequest *request)
{
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireResult, result, message->results) {
            const char *id = result->call_id;
            if (g_hash_table_contains(state->markers, id))
                continue;
            const Marker *marker = NULL;
            if (!call_tracker_find_marker(state->tracker, id, &marker))
                marker = signs_find_marker(state->profile, find_tool(request, id), NULL, result);
            g_hash_table_insert(state->markers, g_strdup(id), (gpointer)marker);
        }
    }
}

/* `wrapped`: a text in tags counts, if no other does and the tail holds no result. */
static const char *find_prompt(const Profile *profile, const WireRequest *request, guint tail,
                               gboolean wrapped)
{
    const char *prompt = NULL;
    const char *last = NULL;
    for (guint i = tail; i < request->messages->len; i++) {
        const WireMessage *message = request->messages->pdata[i];
        wrapped &= message->results->len == 0;
        ARRAY_EACH (const char, text, message->role == WIRE_ROLE_USER ? message->texts : NULL) {
            if (signs_is_note(profile, text))
                continue;
            if (!pattern_match(INJECTED, text))
                prompt = text;
            else if (strchr(text, '<'))
                last = text;
        }
    }
    return prompt || !wrapped ? prompt : last;
}

static void read_prompt(RecorderState *state, const WireRequest *request, guint tail)
{
    /* A known harness also takes turns of its own, but never the first. */
    gboolean wrapped = !state->profile || (!state->last_prompt && tail == 0);
    const char *text =
        request->warm_up ? NULL : find_prompt(state->profile, request, tail, wrapped);
    if (!text)
        return;
    g_autofree char *hash = text_sha256(text, strlen(text));
    g_autofree char *key =
        g_strdup_printf("%s %u %s", hash, tail, request->previous_id ? request->previous_id : "");
    if (g_strcmp0(key, state->last_prompt) == 0)
        return;
    g_free(state->last_prompt);
    state->last_prompt = g_steal_pointer(&key);
    call_tracker_add_event(state->tracker, &(Event){.kind = EVENT_PROMPT, .prompt.text = text});
}

/* A request that holds only what is new, as over a WebSocket, shows only the settings that changed.
 */
static void read_settings(RecorderState *state, const WireRequest *request)
{
    const char **settings = state->settings;
    gboolean were_known = FALSE;
    gboolean changed = FALSE;
    for (SessionSetting i = 0; i < SESSION_SETTING_COUNT; i++) {
        const char *shown = signs_find_setting(state->named, i, request);
        were_known |= settings[i] != NULL;
        changed |= shown && g_strcmp0(shown, settings[i]) != 0;
        settings[i] = shown ? shown : settings[i];
    }
    if (!changed)
        return;
    gint64 time_us = trace_series_time(state->series);
    g_autofree char *time = were_known && state->last_prompt ? event_print_time(time_us) : NULL;
    EventSession session = {
        .mode = settings[SESSION_MODE],
        .sandbox = settings[SESSION_SANDBOX],
        .reviewer = settings[SESSION_REVIEWER],
        .network = settings[SESSION_NETWORK],
        .workflow = settings[SESSION_WORKFLOW],
        .switched = time,
    };
    call_tracker_add_event(state->tracker, &(Event){.kind = EVENT_SESSION, .session = session});
}

void request_events_write(RecorderState *state, gint64 exchange, Purpose purpose,
                          const WireRequest *request)
{
    guint tail = wire_find_tail(request);
    read_results(state, request, tail);
    if (state->driven && purpose != PURPOSE_SIDE && purpose != PURPOSE_REVIEWER)
        dispute_results(state, request, tail);
    if (state->driven) {
        keep_markers(state, request);
    } else if (purpose == PURPOSE_MAIN) {
        read_settings(state, request);
        read_prompt(state, request, tail);
    }
    context_event_write(state, exchange, purpose, request);
}
