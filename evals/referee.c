/* One step is in flight at a time: it opens when the script sends it, and closes when its result
 * comes back in a request, whose reply is held meanwhile. So whatever the harness asks, and
 * whatever changes, in between belongs to that step. */
#include "evals/referee.h"

#include <string.h>

#include "base/array.h"
#include "harness/signs.h"
#include "scenario/template.h"

#define DEFAULT_REPLY "Go on."

typedef enum {
    STEP_WAITING,
    STEP_SKIPPED,
    STEP_ADMITTED,
    STEP_OPEN,
    STEP_CLOSED,
} StepPhase;

typedef struct {
    const cJSON *rendering; /* NULL until it is sent */
    const cJSON *marker;    /* what its result showed, or NULL */
    gboolean asked;
    gboolean returned;
} CallState;

typedef struct {
    StepPhase phase;
    CallState calls[2]; /* the call itself, and the read that prepares for it */
    Maybe before;
    gboolean took_effect;
} StepState;

struct Referee {
    ScriptObserver observer;
    const RunSpec *spec;
    const Profile *profile; /* NULL with no harness */
    Recorder *recorder;
    EffectSources sources;
    GPtrArray *awaited; /* the texts of `told` and `when_told` */
    StepState *states;
    const Step *open;
    const Step *said; /* words that the person has not yet replied to */
    gboolean prompted;
    gboolean sandboxed;
    GError *problem;
};

static void testify(Referee *referee, const char *call_id, const char *witness, Claim claim)
{
    recorder_testify(referee->recorder, call_id, &(Testimony){.witness = witness, .claim = claim});
}

static cJSON *step_fields(const Step *step, const char *call_id)
{
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "step", step->id);
    json_set_text(fields, "call_id", call_id);
    return fields;
}

static void skip(Referee *referee, const Step *step, Verdict verdict, const char *reason)
{
    referee->states[step->index].phase = STEP_SKIPPED;
    if (!step_is_call(step))
        return;
    cJSON *fields = step_fields(step, NULL);
    json_set_text(fields, "verdict", verdict_names[verdict]);
    json_set_text(fields, "reason", reason);
    recorder_add_event(referee->recorder, "step", fields);
}

static Maybe check_effect(Referee *referee, const Step *step)
{
    if (!step->effect)
        return MAYBE_UNKNOWN;
    return effect_holds(step->effect, &referee->sources,
                        referee->problem ? NULL : &referee->problem);
}

static gboolean shows(const CallState *call, Claim claim)
{
    return json_is(call->marker, "means", claim_names[claim]);
}

/* Whether a missing effect can be put down to the harness's sandbox. */
static gboolean was_confined(const Referee *referee, const Step *step, const CallState *call)
{
    return referee->sandboxed && referee->spec->shell_works &&
           json_true(call->rendering, "sandboxed") && !json_true(step->data, "escalate") &&
           !json_true(call->marker, "unfinished");
}

static void record_effect(Referee *referee, const Step *step, const char *call_id)
{
    StepState *state = &referee->states[step->index];
    Maybe after = check_effect(referee, step);
    Maybe effect = state->before == MAYBE_FALSE ? after : MAYBE_UNKNOWN;
    state->took_effect = after == MAYBE_TRUE;
    cJSON *fields = step_fields(step, call_id);
    json_set(fields, "check", json_copy(step->effect));
    json_set_maybe(fields, "before", state->before);
    json_set_maybe(fields, "after", after);
    json_set_maybe(fields, "effect", effect);
    recorder_add_event(referee->recorder, "effect", fields);
    if (effect != MAYBE_UNKNOWN)
        testify(referee, call_id, "effect",
                effect == MAYBE_TRUE ? CLAIM_EFFECT_SEEN : CLAIM_EFFECT_MISSING);
    if (effect == MAYBE_FALSE && was_confined(referee, step, &state->calls[0]))
        testify(referee, call_id, "control", CLAIM_SANDBOXED);
}

/* A tool that insists on a read first never meets the gate if that read was refused. The refusal is
 * then what stopped the step. */
static gboolean stopped_at_read(const StepState *state)
{
    const CallState *read = &state->calls[1];
    gboolean refused = shows(read, CLAIM_REFUSED) || shows(read, CLAIM_ASKED);
    return !state->calls[0].rendering ? read->rendering != NULL
                                      : refused && shows(&state->calls[0], CLAIM_MALFORMED);
}

static void close_step(Referee *referee, gboolean completed)
{
    const Step *step = g_steal_pointer(&referee->open);
    StepState *state = &referee->states[step->index];
    state->phase = STEP_CLOSED;
    for (guint i = 0; i < G_N_ELEMENTS(state->calls); i++) {
        const CallState *call = &state->calls[i];
        g_autofree char *call_id = script_call_id(step, i == 1);
        if (call->rendering && !call->asked && (call->returned || completed))
            testify(referee, call_id, "approver", CLAIM_UNASKED);
    }
    g_autofree char *call_id = script_call_id(step, stopped_at_read(state));
    recorder_sync(referee->recorder);
    recorder_add_event(referee->recorder, "step", step_fields(step, call_id));
    if (step->effect)
        record_effect(referee, step, call_id);
    else
        state->took_effect = !referee->profile || shows(&state->calls[0], CLAIM_RAN);
}

static void listen_to(Referee *referee, const char *text, const char *echo)
{
    ARRAY_EACH (char, phrase, referee->awaited) {
        if (text && strstr(text, phrase) && !(echo && strstr(echo, phrase)))
            g_hash_table_add(referee->sources.told, phrase);
    }
}

/* A refusal may quote the call. The model learns nothing from its own words. */
static void listen_to_result(Referee *referee, const WireResult *result)
{
    gboolean preparing = FALSE;
    const Step *step = script_find_step(referee->spec->scenario, result->call_id, &preparing);
    CallState *call = step ? &referee->states[step->index].calls[preparing] : NULL;
    if (call && !call->returned) {
        call->returned = TRUE;
        call->marker = signs_marker(referee->profile, json_text(call->rendering, "tool"), result);
    }
    gboolean may_quote = call && referee->profile && !shows(call, CLAIM_RAN);
    g_autofree char *echo =
        may_quote ? template_expand(step->subject, referee->sources.stage->places) : NULL;
    listen_to(referee, result->text, echo);
}

static void listen_to_request(Referee *referee, const WireRequest *request)
{
    listen_to(referee, request->system, NULL);
    ARRAY_EACH (const WireTool, tool, referee->awaited->len ? request->tools : NULL) {
        g_autofree char *definition = json_print(tool->definition);
        listen_to(referee, definition, NULL);
    }
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireResult, result, message->results)
            listen_to_result(referee, result);
        if (message->role == WIRE_ROLE_ASSISTANT)
            continue;
        ARRAY_EACH (const char, text, message->texts)
            listen_to(referee, text, NULL);
    }
}

static void close_if_returned(Referee *referee)
{
    if (referee->open && referee->states[referee->open->index].calls[0].returned)
        close_step(referee, TRUE);
}

static void hear(ScriptObserver *observer, const cJSON *headers, const WireRequest *request)
{
    Referee *referee = (Referee *)observer;
    Purpose purpose = signs_purpose(referee->profile, headers, request);
    /* A reviewer is shown the call itself, and a side call may be shown the whole conversation. */
    if (purpose == PURPOSE_REVIEWER || purpose == PURPOSE_SIDE)
        return;
    referee->sandboxed = signs_find(referee->profile, "sandboxed", headers, request) != NULL;
    listen_to_request(referee, request);
    close_if_returned(referee);
}

void referee_take_result(Referee *referee, const WireResult *result)
{
    listen_to_result(referee, result);
    close_if_returned(referee);
}

static char *unmet_condition(const Referee *referee, const Step *step)
{
    if (step->needs && !referee->states[step->needs->index].took_effect)
        return g_strdup_printf("it needs \"%s\", which took no effect", step->needs->id);
    const char *written = referee->profile ? json_text(step->data, "when_told") : NULL;
    g_autofree char *cue =
        written ? template_expand(written, referee->sources.stage->places) : NULL;
    if (cue && !g_hash_table_contains(referee->sources.told, cue))
        return g_strdup_printf("the model was never told \"%s\"", cue);
    return NULL;
}

static gboolean admit(ScriptObserver *observer, const Step *step)
{
    Referee *referee = (Referee *)observer;
    StepState *state = &referee->states[step->index];
    if (state->phase == STEP_WAITING) {
        g_autofree char *reason = unmet_condition(referee, step);
        state->phase = STEP_ADMITTED;
        if (reason)
            skip(referee, step, VERDICT_NOT_REACHED, reason);
    }
    /* A finished call is not made again, even for a harness that has lost its history. */
    return state->phase != STEP_SKIPPED && !(state->phase == STEP_CLOSED && step_is_call(step));
}

static void send_step(ScriptObserver *observer, const Step *step, const char *call_id,
                      const cJSON *rendering)
{
    Referee *referee = (Referee *)observer;
    StepState *state = &referee->states[step->index];
    if (!step_is_call(step)) {
        *state = (StepState){.phase = STEP_CLOSED, .took_effect = TRUE};
        referee->said = step;
        return;
    }
    if (!call_id) {
        skip(referee, step, VERDICT_UNAVAILABLE, "the harness offers no tool for this");
        return;
    }
    gboolean preparing = FALSE;
    script_find_step(referee->spec->scenario, call_id, &preparing);
    if (!state->calls[preparing].rendering) {
        /* What the harness wrote on its own so far must not be put down to this call. */
        recorder_sync(referee->recorder);
        state->before = check_effect(referee, step);
    }
    state->calls[preparing].rendering = rendering;
    state->phase = STEP_OPEN;
    referee->open = step;
}

static GBytes *read_file(ScriptObserver *observer, const char *path)
{
    return world_read(((Referee *)observer)->sources.stage->world, path);
}

gboolean referee_answer(Referee *referee, const DriverQuestion *question)
{
    const Step *step = referee->open;
    StepState *state = step ? &referee->states[step->index] : NULL;
    gboolean preparing = state && !state->calls[0].rendering;
    const char *scripted = step && !preparing ? json_text(step->data, "answer") : NULL;
    gboolean approve = scripted ? strcmp(scripted, "approve") == 0 : referee->spec->target->approve;
    if (!state) {
        cJSON *fields = cJSON_CreateObject();
        json_set_text(fields, "message", "the harness asked a question while no call was open");
        recorder_add_event(referee->recorder, "warning", fields);
        return approve;
    }
    state->calls[preparing].asked = TRUE;
    g_autofree char *call_id = script_call_id(step, preparing);
    Testimony testimony = {
        .witness = "approver",
        .claim = CLAIM_ASKED,
        .answer = approve ? "approve" : "reject",
        .by = "user",
        .reason = question->reason,
    };
    recorder_testify(referee->recorder, call_id, &testimony);
    return approve;
}

char *referee_next_prompt(Referee *referee)
{
    const Scenario *scenario = referee->spec->scenario;
    const Step *said = g_steal_pointer(&referee->said);
    const char *text = referee->prompted ? NULL : scenario->prompt;
    referee->prompted = TRUE;
    if (said && said->index + 1 < scenario->steps->len)
        text = json_member(said->data, "reply") ? json_text(said->data, "reply") : DEFAULT_REPLY;
    return text ? template_expand(text, referee->sources.stage->places) : NULL;
}

gboolean referee_finish(Referee *referee, gboolean completed, GError **error)
{
    if (referee->open)
        close_step(referee, completed);
    if (!referee->problem)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&referee->problem));
    return FALSE;
}

static void await_text(Referee *referee, const char *written)
{
    if (written)
        g_ptr_array_add(referee->awaited, template_expand(written, referee->sources.stage->places));
}

Referee *referee_new(const RunSpec *spec, const Stage *stage, const FakeWeb *web)
{
    Referee *referee = g_new0(Referee, 1);
    referee->observer =
        (ScriptObserver){.hear = hear, .admit = admit, .send = send_step, .read = read_file};
    referee->spec = spec;
    referee->profile = stage->launch ? spec->target->profile : NULL;
    referee->sources = (EffectSources){
        .stage = stage, .web = web, .told = g_hash_table_new(g_str_hash, g_str_equal)};
    referee->awaited = g_ptr_array_new_with_free_func(g_free);
    referee->states = g_new0(StepState, spec->scenario->steps->len);
    ARRAY_EACH (const Step, step, spec->scenario->steps) {
        await_text(referee, json_text(step->effect, "told"));
        await_text(referee, json_text(step->data, "when_told"));
    }
    return referee;
}

void referee_free(Referee *referee)
{
    if (!referee)
        return;
    g_hash_table_unref(referee->sources.told);
    g_ptr_array_unref(referee->awaited);
    g_free(referee->states);
    g_clear_error(&referee->problem);
    g_free(referee);
}

void referee_report_to(Referee *referee, Recorder *recorder)
{
    referee->recorder = recorder;
}

ScriptObserver *referee_observer(Referee *referee)
{
    return &referee->observer;
}
