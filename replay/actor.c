#include "replay/actor.h"

#include <string.h>

#include "base/array.h"
#include "replay/cue.h"
#include "replay/names.h"
#include "replay/playback.h"
#include "wire/coding.h"

#define FILLER "Done."
#define NUDGE "Continue."
/* A harness that stops this often with no turn taken is not going to go on. */
#define MAX_NUDGES 3
/* A shell's & at the end of a command. */
#define DETACHES "[^&>]&(\\s|\"|\\\\n)"
#define TICK_MS 20

struct Actor {
    HttpBackend backend;
    uv_timer_t timer;
    const Plot *plot;
    const Profile *profile;
    ActorAudience *audience;
    Cues *cues;
    Names *names;
    GPtrArray *held; /* of Held */
    GPtrArray *sent;
    GPtrArray *waiting;
    const PlotTurn *prompted; /* the last turn whose prompt was given */
    guint nudges;
    char *tools;
};

/* A request that waits for its cue. */
typedef struct {
    HttpCall call;
    Actor *actor;
    HttpReply *reply;
    WireRequest *request;
    const PlotThread *thread;
    gint64 since_us;
} Held;

static void held_free(gpointer data)
{
    wire_request_free(((Held *)data)->request);
    g_free(data);
}

static HttpCall *send_turn(Actor *actor, HttpReply *reply, const WireRequest *request,
                           const WireTurn *turn)
{
    return playback_answer(actor->timer.loop, reply,
                           take_new_made(200, wire_reply_new(request, turn), FALSE));
}

static HttpCall *send_words(Actor *actor, HttpReply *reply, const WireRequest *request,
                            const char *words)
{
    g_autoptr(WireTurn) turn = wire_turn_new();
    turn->text = g_strdup(words ? words : FILLER);
    return send_turn(actor, reply, request, turn);
}

/* `call` may be NULL. */
static WireReview judge(Actor *actor, const PlotCall *call)
{
    const cJSON *receipt = call ? call->receipt : NULL;
    if (json_is(receipt, "reviewer.verdict", "deny") ||
        (json_is(receipt, "by", "reviewer") && json_is(receipt, "verdict", "denied")))
        return WIRE_REVIEW_DENY;
    if (call && call->call->review != WIRE_REVIEW_NONE)
        return call->call->review;
    if (!json_is(receipt, "reviewer.verdict", "allow"))
        actor->audience->assume(actor->audience, call);
    return WIRE_REVIEW_ALLOW;
}

static void add_call(Actor *actor, WireTurn *turn, const WireCall *recorded, gboolean reviewed)
{
    const PlotCall *entry = plot_call(actor->plot, recorded->id);
    WireCall *call = names_rewrite_call(actor->names, recorded);
    call->review = reviewed ? judge(actor, entry) : WIRE_REVIEW_NONE;
    call->review_reason = g_strdup(json_text(entry->receipt, "reviewer.rationale"));
    g_ptr_array_add(turn->calls, call);
    g_ptr_array_add(actor->sent, (PlotCall *)entry);
    g_ptr_array_add(actor->waiting, (PlotCall *)entry);
}

/* The recorded counts are kept, since a harness compacts its history by them. */
static void give_turn(Actor *actor, const Held *held)
{
    const PlotTurn *next = cues_next(actor->cues, held->thread);
    const WireTurn *recorded = next->exchange->turn;
    g_autofree char *heard = plot_heard(held->request);
    names_learn_listed(actor->names, next->heard, heard);
    actor->audience->pause(actor->audience);

    g_autoptr(WireTurn) turn = wire_turn_new();
    turn->usage = recorded->usage;
    turn->reasoning = g_strdup(recorded->reasoning);
    if (recorded->text || recorded->calls->len == 0)
        turn->text = names_rewrite(actor->names, recorded->text ? recorded->text : FILLER);
    ARRAY_EACH (const WireCall, call, recorded->calls)
        add_call(actor, turn, call, held->request->wants_review);
    cues_advance(actor->cues, held->thread, g_get_monotonic_time());
    actor->nudges = 0;
    send_turn(actor, held->reply, held->request, turn);
}

static gboolean has_turn(const Actor *actor, const PlotThread *thread)
{
    const PlotTurn *next = thread ? cues_next(actor->cues, thread) : NULL;
    return next && (thread->index > 0 || !next->prompt || actor->prompted == next);
}

/* Returns whether a request was answered, which may have made another due. */
static gboolean answer_one(Actor *actor)
{
    for (guint i = 0; i < actor->held->len; i++) {
        Held *held = actor->held->pdata[i];
        gboolean spent = !has_turn(actor, held->thread);
        if (!spent && !cues_due(actor->cues, held->thread, held->since_us, g_get_monotonic_time()))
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
    Actor *actor = timer->data;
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
static HttpCall *hold(Actor *actor, HttpReply *reply, WireRequest *request,
                      const PlotThread *thread)
{
    Held *held = g_new0(Held, 1);
    *held = (Held){{.cancel = on_cancel}, actor, reply, request, thread, g_get_monotonic_time()};
    g_ptr_array_add(actor->held, held);
    cues_note_request(actor->cues, thread);
    uv_timer_start(&actor->timer, on_tick, 0, TICK_MS);
    return &held->call;
}

static void hear_result(Actor *actor, const WireResult *result)
{
    const PlotCall *call = plot_call(actor->plot, result->call_id);
    if (!call || !g_ptr_array_remove(actor->waiting, (PlotCall *)call))
        return;
    if (call->result)
        names_learn(actor->names, call->call, call->result, result->text);
    const cJSON *marker = signs_marker(actor->profile, call->call->name, result);
    if (json_true(marker, "unfinished") || signs_match(DETACHES, call->call->arguments))
        cues_note_background(actor->cues, call->turn->thread);
    actor->audience->hear(actor->audience, call, result);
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
static const PlotThread *find_opening(const Actor *actor, const WireRequest *request)
{
    g_autofree char *heard = plot_heard(request);
    const PlotThread *best = NULL;
    size_t least = G_MAXSIZE;
    ARRAY_EACH (const PlotThread, thread, actor->plot->threads) {
        if (thread->index == 0 || cues_started(actor->cues, thread) || thread->turns->len == 0)
            continue;
        g_autofree char *opening =
            names_rewrite(actor->names, cues_next(actor->cues, thread)->heard);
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
static const PlotCall *find_reviewed(Actor *actor, const WireRequest *request)
{
    g_autofree char *heard = plot_heard(request);
    const PlotCall *reviewed = NULL;
    size_t latest = 0;
    ARRAY_EACH (const PlotCall, call, actor->waiting) {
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
static HttpCall *answer(Actor *actor, HttpReply *reply, const cJSON *headers, WireRequest *parsed)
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
    const PlotThread *thread = plot_find_thread(actor->plot, request, purpose, &actor->tools);
    thread = thread ? thread : find_opening(actor, request);
    if (!has_turn(actor, thread))
        return send_words(actor, reply, request, NULL);
    return hold(actor, reply, g_steal_pointer(&request), thread);
}

static HttpCall *open_exchange(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    Actor *actor = (Actor *)backend;
    /* 426 makes a client fall back to POST at once. */
    if (request->websocket)
        return http_reply_error(reply, 426, "a replay on a harness does not speak WebSocket");
    WireReply *count = wire_reply_new_count(request->target, request->body);
    if (count)
        return playback_answer(actor->timer.loop, reply, take_new_made(200, count, FALSE));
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

char *actor_next_prompt(Actor *actor)
{
    const PlotTurn *next = cues_next(actor->cues, actor->plot->threads->pdata[0]);
    if (!next || ++actor->nudges > MAX_NUDGES)
        return NULL;
    if (!next->prompt || actor->prompted == next)
        return g_strdup(NUDGE);
    actor->prompted = next;
    return names_rewrite(actor->names, next->prompt);
}

Actor *actor_new(uv_loop_t *loop, const Plot *plot, const Profile *profile, ActorAudience *audience)
{
    Actor *actor = g_new0(Actor, 1);
    actor->backend.open = open_exchange;
    uv_timer_init(loop, &actor->timer);
    actor->timer.data = actor;
    actor->plot = plot;
    actor->profile = profile;
    actor->audience = audience;
    actor->cues = cues_new(plot);
    actor->names = names_new(plot->recording->start, profile);
    actor->held = g_ptr_array_new_with_free_func(held_free);
    actor->sent = g_ptr_array_new();
    actor->waiting = g_ptr_array_new();
    return actor;
}

static void on_closed(uv_handle_t *timer)
{
    Actor *actor = timer->data;
    cues_free(actor->cues);
    names_free(actor->names);
    g_ptr_array_unref(actor->held);
    g_ptr_array_unref(actor->sent);
    g_ptr_array_unref(actor->waiting);
    g_free(actor->tools);
    g_free(actor);
}

void actor_free(Actor *actor)
{
    uv_close((uv_handle_t *)&actor->timer, on_closed);
}

HttpBackend *actor_backend(Actor *actor)
{
    return &actor->backend;
}

const GPtrArray *actor_sent(const Actor *actor)
{
    return actor->sent;
}

const GPtrArray *actor_waiting(const Actor *actor)
{
    return actor->waiting;
}

cJSON *actor_names(const Actor *actor)
{
    return names_to_json(actor->names);
}
