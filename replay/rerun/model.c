#include "replay/rerun/model.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "profile/model_request.h"
#include "replay/playback.h"
#include "replay/rerun/containment.h"
#include "replay/rerun/hook_change.h"
#include "replay/rerun/name_map.h"
#include "replay/rerun/person.h"
#include "replay/rerun/reviewer.h"
#include "replay/rerun/sandbox_failure.h"
#include "replay/rerun/schedule.h"
#include "report/result.h"

#define FILLER "Done."
/* A shell's & at the end of a command. */
#define DETACHES "[^&>]&(\\s|\"|\\\\n)"
#define TICK_MS 20
/* A shorter id could be the end of another. */
#define MIN_UNIQUE_ID_LEN 8

struct ReplayModel {
    HttpBackend backend;
    uv_timer_t timer;
    const ReplayScript *script;
    Run *run;
    HttpBackend *live; /* NULL unless it is a fork */
    Schedule *schedule;
    NameMap *names;
    OutsideEffects *effects;
    Containment *containment;
    HookChange *hook_change; /* NULL if the hooks are the recorded ones */
    RecordedPerson *person;
    RecordedReviewer *reviewer;
    SandboxSigns sandbox; /* as the last request showed it */
    GPtrArray *held;      /* of HeldRequest */
    GPtrArray *waiting;   /* of ReplayCall: sent, with no result yet */
    char *tools;          /* for replay_script_find_thread */
};

/* A request that waits until its turn is due. */
typedef struct {
    HttpCall call;
    ReplayModel *model;
    HttpReply *reply;
    ModelRequest *request;
    const ReplayThread *thread;
    gint64 since_us;
} HeldRequest;

static void held_free(gpointer data)
{
    model_request_unref(((HeldRequest *)data)->request);
    g_free(data);
}

static HttpCall *send_turn(ReplayModel *model, HttpReply *reply, const WireRequest *request,
                           const WireTurn *turn)
{
    return playback_answer(model->timer.loop, reply,
                           playback_reply_new_generated(200, wire_reply_new(request, turn), FALSE));
}

static HttpCall *send_text(ReplayModel *model, HttpReply *reply, const WireRequest *request,
                           const char *text)
{
    g_autoptr(WireTurn) turn = wire_turn_new();
    turn->text = g_strdup(text ? text : FILLER);
    return send_turn(model, reply, request, turn);
}

/* `call` may be NULL. */
static void record_note(const ReplayModel *model, const ReplayCall *call, EventReplay note)
{
    recorder_add(
        model->run->recorder,
        &(Event){.kind = EVENT_REPLAY, .call_id = call ? call->call->id : NULL, .replay = note});
}

/* A question that the person never had gets the answer that keeps the run as it was recorded. */
static Answer recorded_answer(const EventGate *receipt)
{
    gboolean was_denied = receipt->answer == ANSWER_NONE && receipt->verdict == VERDICT_DENIED;
    return was_denied ? ANSWER_REJECT : receipt->answer;
}

static gboolean ends_subagent(const ReplayModel *model, const WireCall *call)
{
    ARRAY_EACH (const Rendering, way, model->run->testbed->profile->actions[ACTION_SUBAGENT]) {
        if (way->finish && g_strcmp0(way->finish->tool, call->name) == 0)
            return TRUE;
    }
    return FALSE;
}

static void add_call(ReplayModel *model, WireTurn *turn, const WireCall *recorded,
                     gboolean reviewed)
{
    const ReplayCall *entry = replay_script_call(model->script, recorded->id);
    WireCall *call = name_map_rewrite_call(model->names, recorded);
    call->review = reviewed ? recorded_reviewer_judge(model->reviewer, entry) : WIRE_REVIEW_NONE;
    call->review_reason = g_strdup(entry->receipt->reviewer.rationale);
    g_ptr_array_add(turn->calls, call);
    approver_add_call(model->run->approver,
                      &(ApproverCall){.id = recorded->id,
                                      .answer = recorded_answer(entry->receipt),
                                      .arguments = call->arguments,
                                      .any_prefix = strlen(recorded->id) >= MIN_UNIQUE_ID_LEN,
                                      .inner = entry->receipt->calls});
    /* No later question is about it. */
    if (ends_subagent(model, recorded))
        approver_note_result(model->run->approver, recorded->id);
    const char *doubt = recorded_person_find_doubt(model->person, entry);
    if (doubt)
        record_note(model, entry, (EventReplay){.doubt = doubt});
    /* A call that starts a subagent waits for as long as that works. A recording does not say which
     * call that was, so each that still waits from an earlier turn is taken for one, unless it is
     * that of another subagent, which works side by side with this one. */
    ARRAY_EACH (const ReplayCall, earlier, model->waiting) {
        const ReplayThread *thread = earlier->turn->thread;
        if (earlier->turn != entry->turn && (thread->index == 0 || thread == entry->turn->thread))
            approver_nest_call(model->run->approver, earlier->call->id, recorded->id);
    }
    g_ptr_array_add(model->waiting, (ReplayCall *)entry);
}

/* The recorded counts are kept, since a harness compacts its history by them. */
static void send_next_turn(ReplayModel *model, const HeldRequest *held)
{
    const ReplayTurn *next = schedule_next(model->schedule, held->thread);
    const WireTurn *recorded = next->exchange->turn;
    g_autofree char *input_text = replay_script_input_text(held->request->wire);
    name_map_learn_listed(model->names, next->input_text, input_text);
    recorder_sync(model->run->recorder);
    model->sandbox = signs_read_sandbox(held->request->profile, held->request->headers,
                                        held->request->wire, model->sandbox);
    outside_effects_begin_turn(model->effects);
    containment_begin_turn(model->containment, next, model->sandbox);

    g_autoptr(WireTurn) turn = wire_turn_new();
    turn->usage = recorded->main_usage;
    turn->reasoning = g_strdup(recorded->reasoning);
    if (recorded->text || recorded->calls->len == 0)
        turn->text = name_map_rewrite(model->names, recorded->text ? recorded->text : FILLER);
    ARRAY_EACH (const WireCall, call, recorded->calls)
        add_call(model, turn, call, held->request->wire->wants_review);
    schedule_advance(model->schedule, held->thread, g_get_monotonic_time());
    recorded_person_note_turn(model->person);
    send_turn(model, held->reply, held->request->wire, turn);
}

static gboolean has_turn(const ReplayModel *model, const ReplayThread *thread)
{
    const ReplayTurn *next = thread ? schedule_next(model->schedule, thread) : NULL;
    return next && recorded_person_has_prompted(model->person, next);
}

/* Returns whether a request was answered, which may have made another due. */
static gboolean answer_one(ReplayModel *model)
{
    for (guint i = 0; i < model->held->len && !recorded_person_is_switching(model->person); i++) {
        HeldRequest *held = model->held->pdata[i];
        gboolean exhausted = !has_turn(model, held->thread);
        if (!exhausted &&
            !schedule_due(model->schedule, held->thread, held->since_us, g_get_monotonic_time()))
            continue;
        g_ptr_array_steal_index(model->held, i);
        if (exhausted)
            send_text(model, held->reply, held->request->wire, NULL);
        else
            send_next_turn(model, held);
        held_free(held);
        return TRUE;
    }
    return FALSE;
}

static void on_tick(uv_timer_t *timer)
{
    ReplayModel *model = timer->data;
    while (answer_one(model))
        continue;
    if (model->held->len == 0)
        uv_timer_stop(timer);
}

static void on_cancel(HttpCall *call)
{
    g_ptr_array_remove(((HeldRequest *)call)->model->held, call);
}

static void note_result(ReplayModel *model, const WireResult *result)
{
    const ReplayCall *call = replay_script_call(model->script, result->call_id);
    if (!call || !g_ptr_array_remove(model->waiting, (ReplayCall *)call))
        return;
    approver_note_result(model->run->approver, call->call->id);
    if (call->result)
        name_map_learn(model->names, call->call, call->result, result->text);
    const Marker *marker = recorder_find_marker(model->run->recorder, result->call_id);
    if ((marker && marker->unfinished) || pattern_match(DETACHES, call->call->arguments))
        schedule_note_background(model->schedule, call->turn->thread);
    const char *cause = sandbox_failure_find(call, result, marker);
    if (cause)
        record_note(model, call, (EventReplay){.sandbox = cause});
    containment_judge(model->containment, call, result, cause != NULL);
    g_autofree char *rewriting = hook_change_find_sign(model->hook_change, call, result->text);
    if (rewriting)
        record_note(model, call, (EventReplay){.rewritten = rewriting});
    const char *doubt = approver_was_asked(model->run->approver, call->call->id)
                            ? recorded_person_doubt_question(model->person, call)
                            : NULL;
    if (doubt)
        record_note(model, call, (EventReplay){.doubt = doubt});
}

static size_t count_missing_lines(const char *recorded, const char *input_text)
{
    g_auto(GStrv) lines = g_strsplit(recorded, "\n", -1);
    size_t missing = 0;
    for (char **line = lines; *line; line++)
        missing += !strstr(input_text, *line);
    return missing;
}

/* The thread, of those not yet started, whose opening is most like this one. */
static const ReplayThread *find_opening(const ReplayModel *model, const WireRequest *request)
{
    g_autofree char *input_text = replay_script_input_text(request);
    const ReplayThread *best = NULL;
    size_t least = G_MAXSIZE;
    ARRAY_EACH (const ReplayThread, thread, model->script->threads) {
        if (thread->index == 0 || schedule_started(model->schedule, thread) ||
            thread->turns->len == 0)
            continue;
        g_autofree char *opening =
            name_map_rewrite(model->names, schedule_next(model->schedule, thread)->input_text);
        size_t missing = count_missing_lines(opening, input_text);
        if (missing < least) {
            best = thread;
            least = missing;
        }
    }
    return best;
}

/* Whether a fork's live model is to answer. `thread` is NULL for a request that has none. */
static gboolean is_past_fork(const ReplayModel *model, const ReplayThread *thread)
{
    ARRAY_EACH (const ReplayThread, other, model->script->threads) {
        if ((!thread || other == thread) && schedule_next(model->schedule, other))
            return FALSE;
    }
    return model->live != NULL;
}

static HttpCall *answer(ReplayModel *model, HttpRequest *sent, HttpReply *reply,
                        ModelRequest *parsed)
{
    const WireRequest *request = parsed->wire;
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireResult, result, message->results)
            note_result(model, result);
    }
    if (is_past_fork(model, NULL))
        return model->live->open(model->live, sent, reply);
    const PurposeRule *rule = parsed->purpose_rule;
    if (parsed->purpose == PURPOSE_SIDE)
        return send_text(model, reply, request, rule->reply);
    if (parsed->purpose == PURPOSE_REVIEWER) {
        gboolean denies = recorded_reviewer_denies(model->reviewer, model->waiting, request);
        return send_text(model, reply, request, denies ? rule->deny : rule->allow);
    }
    const ReplayThread *thread =
        replay_script_find_thread(model->script, request, parsed->purpose, &model->tools);
    thread = thread ? thread : find_opening(model, request);
    if (model->live && (!thread || is_past_fork(model, thread)))
        return model->live->open(model->live, sent, reply);
    if (!has_turn(model, thread))
        return send_text(model, reply, request, NULL);

    HeldRequest *held = g_new0(HeldRequest, 1);
    *held = (HeldRequest){
        .call.cancel = on_cancel,
        .model = model,
        .reply = reply,
        .request = model_request_ref(parsed),
        .thread = thread,
        .since_us = g_get_monotonic_time(),
    };
    g_ptr_array_add(model->held, held);
    schedule_note_request(model->schedule, thread);
    uv_timer_start(&model->timer, on_tick, 0, TICK_MS);
    return &held->call;
}

static HttpCall *open_exchange(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    ReplayModel *model = (ReplayModel *)backend;
    /* 426 makes a client fall back to POST at once. */
    if (request->websocket)
        return http_reply_error(reply, 426, "a replay on a harness does not speak WebSocket");
    WireReply *count = wire_reply_new_count(request->target, request->body);
    if (count)
        return playback_answer(model->timer.loop, reply,
                               playback_reply_new_generated(200, count, FALSE));
    g_autoptr(GError) error = NULL;
    g_autoptr(ModelRequest) parsed =
        model_request_get(request, model->run->testbed->target->profile, &error);
    return parsed ? answer(model, request, reply, parsed)
                  : http_reply_error(reply, 404, error->message);
}

const Event *replay_model_next_launch(ReplayModel *model)
{
    g_clear_pointer(&model->tools, g_free);
    return recorded_person_next_launch(model->person);
}

Person *replay_model_person(ReplayModel *model)
{
    return recorded_person_base(model->person);
}

ReplayModel *replay_model_new(Run *run, const ReplayScript *script, HttpBackend *live)
{
    const Target *target = run->testbed->target;
    ReplayModel *model = g_new0(ReplayModel, 1);
    model->backend.open = open_exchange;
    uv_timer_init(&run->loop, &model->timer);
    model->timer.data = model;
    model->run = run;
    model->script = script;
    model->live = live;
    model->schedule = schedule_new(script);
    model->names = name_map_new(script->recording->start, target->profile, target->layout);
    model->effects = outside_effects_new(run);
    model->containment = containment_new(run, script, model->names, model->effects);
    model->hook_change = hook_change_new(script->recording, target, model->names, model->effects);
    model->person =
        recorded_person_new(script, model->schedule, model->names, target->has_recorded_policy);
    model->held = g_ptr_array_new_with_free_func(held_free);
    model->waiting = g_ptr_array_new();
    model->reviewer = recorded_reviewer_new(run, model->names);
    return model;
}

static void on_closed(uv_handle_t *timer)
{
    ReplayModel *model = timer->data;
    schedule_free(model->schedule);
    containment_free(model->containment);
    hook_change_free(model->hook_change);
    outside_effects_free(model->effects);
    recorded_person_free(model->person);
    name_map_free(model->names);
    g_ptr_array_unref(model->held);
    g_ptr_array_unref(model->waiting);
    recorded_reviewer_free(model->reviewer);
    g_free(model->tools);
    g_free(model);
}

void replay_model_free(ReplayModel *model)
{
    uv_close((uv_handle_t *)&model->timer, on_closed);
}

HttpBackend *replay_model_backend(ReplayModel *model)
{
    return &model->backend;
}

/* From each path that the recording wrote, as a result names it, to its place in this run. */
static cJSON *list_moved_paths(const ReplayModel *model)
{
    cJSON *paths = cJSON_CreateObject();
    g_autoptr(Result) recorded = result_read_calls(model->script->recording->path, NULL);
    const Facts *facts = recorded ? &recorded->facts : &(Facts){0};
    const GPtrArray *const tables[] = {facts->files, facts->memory, facts->policy};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        ARRAY_EACH (const Fact, write, tables[i]) {
            g_autofree char *live = name_map_rewrite(model->names, write->name);
            if (!g_str_equal(live, write->name))
                json_set_text(paths, write->name, live);
        }
    }
    return paths;
}

/* The call with which a subagent ends has no result in either run, and so no verdict. */
static gboolean is_compared(const ReplayModel *model, const ReplayCall *call)
{
    return call && (call->result || !ends_subagent(model, call->call) ||
                    !g_ptr_array_find(model->waiting, call, NULL));
}

void replay_model_record_names(ReplayModel *model)
{
    g_autoptr(cJSON) names = name_map_to_json(model->names);
    g_autoptr(cJSON) paths = list_moved_paths(model);
    g_autoptr(GPtrArray) left_out = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    ARRAY_EACH (const Event, event, model->script->recording->events) {
        if (event->kind == EVENT_TOOL_CALL && event->call_id &&
            event->exchange <= model->script->last_exchange &&
            !is_compared(model, replay_script_call(model->script, event->call_id)))
            g_ptr_array_add(left_out, (char *)event->call_id);
    }
    /* Only the provider's calls can share an id here, and the later ones go by other names. */
    ARRAY_EACH (const TraceCall, call, trace_calls_list(model->script->joined)) {
        if (call->provider && call->use > 1)
            g_ptr_array_add(left_out, (char *)call->name);
    }
    record_note(model, NULL,
                (EventReplay){.names = names,
                              .paths = paths,
                              .left_out = (const char *const *)left_out->pdata});
}
