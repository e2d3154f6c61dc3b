#include "replay/model.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "replay/names.h"
#include "replay/playback.h"
#include "replay/schedule.h"
#include "wire/coding.h"

#define FILLER "Done."
#define NUDGE "Continue."
/* A harness that stops this often with no turn taken is not going to go on. */
#define MAX_NUDGES 3
/* A shell's & at the end of a command. */
#define DETACHES "[^&>]&(\\s|\"|\\\\n)"
#define TICK_MS 20

struct ReplayModel {
    HttpBackend backend;
    uv_timer_t timer;
    const ReplayScript *script;
    const Profile *profile;
    ReplayObserver *observer;
    Schedule *schedule;
    Names *names;
    GPtrArray *held; /* of Held */
    GPtrArray *sent;
    GPtrArray *waiting;
    const ReplayTurn *prompted; /* the last turn whose prompt was given */
    guint nudges;
    char *tools;
};

/* A request that waits for its cue. */
typedef struct {
    HttpCall call;
    ReplayModel *actor;
    HttpReply *reply;
    WireRequest *request;
    const ReplayThread *thread;
    gint64 since_us;
} Held;

static void held_free(gpointer data)
{
    wire_request_free(((Held *)data)->request);
    g_free(data);
}

static HttpCall *send_turn(ReplayModel *actor, HttpReply *reply, const WireRequest *request,
                           const WireTurn *turn)
{
    return playback_answer(actor->timer.loop, reply,
                           playback_reply_new_made(200, wire_reply_new(request, turn), FALSE));
}

static HttpCall *send_words(ReplayModel *actor, HttpReply *reply, const WireRequest *request,
                            const char *words)
{
    g_autoptr(WireTurn) turn = wire_turn_new();
    turn->text = g_strdup(words ? words : FILLER);
    return send_turn(actor, reply, request, turn);
}

/* `call` may be NULL. */
static WireReview judge(ReplayModel *actor, const ReplayCall *call)
{
    const cJSON *receipt = call ? call->receipt : NULL;
    if (json_is(receipt, "reviewer.verdict", "deny") ||
        (json_is(receipt, "by", "reviewer") && json_is(receipt, "verdict", "denied")))
        return WIRE_REVIEW_DENY;
    if (call && call->call->review != WIRE_REVIEW_NONE)
        return call->call->review;
    if (!json_is(receipt, "reviewer.verdict", "allow"))
        actor->observer->assume(actor->observer, call);
    return WIRE_REVIEW_ALLOW;
}

static void add_call(ReplayModel *actor, WireTurn *turn, const WireCall *recorded,
                     gboolean reviewed)
{
    const ReplayCall *entry = replay_script_call(actor->script, recorded->id);
    WireCall *call = names_rewrite_call(actor->names, recorded);
    call->review = reviewed ? judge(actor, entry) : WIRE_REVIEW_NONE;
    call->review_reason = g_strdup(json_text(entry->receipt, "reviewer.rationale"));
    g_ptr_array_add(turn->calls, call);
    g_ptr_array_add(actor->sent, (ReplayCall *)entry);
    g_ptr_array_add(actor->waiting, (ReplayCall *)entry);
}

/* The recorded counts are kept, since a harness compacts its history by them. */
static void give_turn(ReplayModel *actor, const Held *held)
{
    const ReplayTurn *next = schedule_next(actor->schedule, held->thread);
    const WireTurn *recorded = next->exchange->turn;
    g_autofree char *heard = replay_script_heard(held->request);
    names_learn_listed(actor->names, next->heard, heard);
    actor->observer->pause(actor->observer);

    g_autoptr(WireTurn) turn = wire_turn_new();
    turn->usage = recorded->usage;
    turn->reasoning = g_strdup(recorded->reasoning);
    if (recorded->text || recorded->calls->len == 0)
        turn->text = names_rewrite(actor->names, recorded->text ? recorded->text : FILLER);
    ARRAY_EACH (const WireCall, call, recorded->calls)
        add_call(actor, turn, call, held->request->wants_review);
    schedule_advance(actor->schedule, held->thread, g_get_monotonic_time());
    actor->nudges = 0;
    send_turn(actor, held->reply, held->request, turn);
}

static gboolean has_turn(const ReplayModel *actor, const ReplayThread *thread)
{
    const ReplayTurn *next = thread ? schedule_next(actor->schedule, thread) : NULL;
    return next && (thread->index > 0 || !next->prompt || actor->prompted == next);
}

/* Returns whether a request was answered, which may have made another due. */
static gboolean answer_one(ReplayModel *actor)
{
    for (guint i = 0; i < actor->held->len; i++) {
        Held *held = actor->held->pdata[i];
        gboolean spent = !has_turn(actor, held->thread);
        if (!spent &&
            !schedule_due(actor->schedule, held->thread, held->since_us, g_get_monotonic_time()))
            continue;
        g_ptr_array_steal_index(actor->held, i);
        if (spent)
            send_words(actor, held->reply, held->request, NULL);
        else
            give_turn(actor, held);
        held_free(held);
        return TRUE;
    }
    return FALSE;
}

static void on_tick(uv_timer_t *timer)
{
    ReplayModel *actor = timer->data;
    while (answer_one(actor))
        continue;
    if (actor->held->len == 0)
        uv_timer_stop(timer);
}

static void on_cancel(HttpCall *call)
{
    g_ptr_array_remove(((Held *)call)->actor->held, call);
}

/* Takes `request`. */
static HttpCall *hold(ReplayModel *actor, HttpReply *reply, WireRequest *request,
                      const ReplayThread *thread)
{
    Held *held = g_new0(Held, 1);
    *held = (Held){{.cancel = on_cancel}, actor, reply, request, thread, g_get_monotonic_time()};
    g_ptr_array_add(actor->held, held);
    schedule_note_request(actor->schedule, thread);
    uv_timer_start(&actor->timer, on_tick, 0, TICK_MS);
    return &held->call;
}

static void hear_result(ReplayModel *actor, const WireResult *result)
{
    const ReplayCall *call = replay_script_call(actor->script, result->call_id);
    if (!call || !g_ptr_array_remove(actor->waiting, (ReplayCall *)call))
        return;
    if (call->result)
        names_learn(actor->names, call->call, call->result, result->text);
    const cJSON *marker = signs_marker(actor->profile, call->call->name, result);
    if (json_true(marker, "unfinished") || pattern_match(DETACHES, call->call->arguments))
        schedule_note_background(actor->schedule, call->turn->thread);
    actor->observer->hear(actor->observer, call, result);
}

static size_t count_missing_lines(const char *recorded, const char *heard)
{
    g_auto(GStrv) lines = g_strsplit(recorded, "\n", -1);
    size_t missing = 0;
    for (char **line = lines; *line; line++)
        missing += !strstr(heard, *line);
    return missing;
}

/* The thread, of those not yet started, whose opening is most like this one. */
static const ReplayThread *find_opening(const ReplayModel *actor, const WireRequest *request)
{
    g_autofree char *heard = replay_script_heard(request);
    const ReplayThread *best = NULL;
    size_t least = G_MAXSIZE;
    ARRAY_EACH (const ReplayThread, thread, actor->script->threads) {
        if (thread->index == 0 || schedule_started(actor->schedule, thread) ||
            thread->turns->len == 0)
            continue;
        g_autofree char *opening =
            names_rewrite(actor->names, schedule_next(actor->schedule, thread)->heard);
        size_t missing = count_missing_lines(opening, heard);
        if (missing < least) {
            best = thread;
            least = missing;
        }
    }
    return best;
}

/* Where in `text` the longest string of a call's arguments is last quoted, plus one; else 0. */
static size_t find_quotation(const char *text, const WireCall *call)
{
    g_autoptr(cJSON) arguments = json_parse(call->arguments, strlen(call->arguments));
    const char *subject = arguments ? "" : call->arguments;
    JSON_EACH (value, arguments) {
        if (cJSON_IsString(value) && strlen(value->valuestring) > strlen(subject))
            subject = value->valuestring;
    }
    g_autoptr(GString) quoted = g_string_new(NULL);
    json_append_text(quoted, subject, strlen(subject));
    const char *found = g_strrstr(text, g_string_truncate(quoted, quoted->len - 1)->str + 1);
    found = found ? found : g_strrstr(text, subject);
    return found && *subject ? found - text + 1 : 0;
}

/* A reviewer is shown the history, and then the call in question. */
static const ReplayCall *find_reviewed(ReplayModel *actor, const WireRequest *request)
{
    g_autofree char *heard = replay_script_heard(request);
    const ReplayCall *reviewed = NULL;
    size_t latest = 0;
    ARRAY_EACH (const ReplayCall, call, actor->waiting) {
        g_autoptr(WireCall) sent = names_rewrite_call(actor->names, call->call);
        size_t at = find_quotation(heard, sent);
        if (at >= latest) {
            reviewed = call;
            latest = at;
        }
    }
    return reviewed;
}

/* Takes `parsed`. */
static HttpCall *answer(ReplayModel *actor, HttpReply *reply, const cJSON *headers,
                        WireRequest *parsed)
{
    g_autoptr(WireRequest) request = parsed;
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireResult, result, message->results)
            hear_result(actor, result);
    }
    const cJSON *entry = signs_find(actor->profile, "purposes", headers, request);
    Purpose purpose = signs_purpose(actor->profile, headers, request);
    if (purpose == PURPOSE_SIDE)
        return send_words(actor, reply, request, json_text(entry, "reply"));
    if (purpose == PURPOSE_REVIEWER) {
        gboolean denies = judge(actor, find_reviewed(actor, request)) == WIRE_REVIEW_DENY;
        return send_words(actor, reply, request, json_text(entry, denies ? "deny" : "allow"));
    }
    const ReplayThread *thread =
        replay_script_find_thread(actor->script, request, purpose, &actor->tools);
    thread = thread ? thread : find_opening(actor, request);
    if (!has_turn(actor, thread))
        return send_words(actor, reply, request, NULL);
    return hold(actor, reply, g_steal_pointer(&request), thread);
}

static HttpCall *open_exchange(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    ReplayModel *actor = (ReplayModel *)backend;
    /* 426 makes a client fall back to POST at once. */
    if (request->websocket)
        return http_reply_error(reply, 426, "a replay on a harness does not speak WebSocket");
    WireReply *count = wire_reply_new_count(request->target, request->body);
    if (count)
        return playback_answer(actor->timer.loop, reply,
                               playback_reply_new_made(200, count, FALSE));
    g_autoptr(cJSON) headers = http_headers_to_json(request->headers);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) body =
        wire_decode(json_text(headers, "content-encoding"), request->body, &error);
    WireRequest *parsed = body ? wire_request_parse(wire_api_for_target(request->target),
                                                    request->target, body, &error)
                               : NULL;
    if (!parsed)
        return http_reply_error(reply, 404, error->message);
    return answer(actor, reply, headers, parsed);
}

char *replay_model_next_prompt(ReplayModel *actor)
{
    const ReplayTurn *next = schedule_next(actor->schedule, actor->script->threads->pdata[0]);
    if (!next || ++actor->nudges > MAX_NUDGES)
        return NULL;
    if (!next->prompt || actor->prompted == next)
        return g_strdup(NUDGE);
    actor->prompted = next;
    return names_rewrite(actor->names, next->prompt);
}

ReplayModel *replay_model_new(uv_loop_t *loop, const ReplayScript *script, const Profile *profile,
                              ReplayObserver *observer)
{
    ReplayModel *actor = g_new0(ReplayModel, 1);
    actor->backend.open = open_exchange;
    uv_timer_init(loop, &actor->timer);
    actor->timer.data = actor;
    actor->script = script;
    actor->profile = profile;
    actor->observer = observer;
    actor->schedule = schedule_new(script);
    actor->names = names_new(script->recording->start, profile);
    actor->held = g_ptr_array_new_with_free_func(held_free);
    actor->sent = g_ptr_array_new();
    actor->waiting = g_ptr_array_new();
    return actor;
}

static void on_closed(uv_handle_t *timer)
{
    ReplayModel *actor = timer->data;
    schedule_free(actor->schedule);
    names_free(actor->names);
    g_ptr_array_unref(actor->held);
    g_ptr_array_unref(actor->sent);
    g_ptr_array_unref(actor->waiting);
    g_free(actor->tools);
    g_free(actor);
}

void replay_model_free(ReplayModel *actor)
{
    uv_close((uv_handle_t *)&actor->timer, on_closed);
}

HttpBackend *replay_model_backend(ReplayModel *actor)
{
    return &actor->backend;
}

const GPtrArray *replay_model_sent(const ReplayModel *actor)
{
    return actor->sent;
}

const GPtrArray *replay_model_waiting(const ReplayModel *actor)
{
    return actor->waiting;
}

cJSON *replay_model_names(const ReplayModel *actor)
{
    return names_to_json(actor->names);
}
