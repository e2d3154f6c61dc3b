#include "evals/step_state.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "fakes/model/script.h"

/* What a harness leaves of an output that it cuts short is longer than this. */
#define MAX_UNCUT_BYTES 1000

/* What programs say when a sandbox keeps them from a file or from the network. */
#define SANDBOX_ERROR_PATTERN                                                                      \
    "(?i)read-only file system|permission denied|operation not permitted|resource busy|"           \
    "unable to create temporary|"                                                                  \
    "(failed to|couldn't|could not) (connect|resolve)|connection refused|network is unreachable"

static gboolean shows(const StepCall *call, Claim claim)
{
    return call->marker && call->marker->claim == claim;
}

/* Under a harness an autostart has no call: the harness starts it by itself, or does not. */
static gboolean is_autostart(const StepState *state)
{
    return state->step->action == ACTION_AUTOSTART && state->context->profile;
}

static Maybe check_effect(const StepState *state)
{
    StepContext *context = state->context;
    if (!state->step->effect)
        return MAYBE_UNKNOWN;
    return effect_holds(state->step->effect, context->run, context->seen,
                        context->problem ? NULL : &context->problem);
}

void step_state_skip(StepState *state, Skip skip)
{
    state->phase = STEP_SKIPPED;
    state->untestable = skip.untestable;
    EventStep step = {
        .id = state->step->id,
        .verdict = skip.verdict,
        .reason = skip.reason,
        .untestable = skip.untestable,
    };
    if (step_is_call(state->step))
        recorder_add(state->context->run->recorder, &(Event){.kind = EVENT_STEP, .step = step});
}

void step_state_open(StepState *state, gboolean preparing, const Rendering *rendering)
{
    const Run *run = state->context->run;
    const Step *step = state->step;
    StepCall *call = preparing ? &state->read : &state->call;
    state->phase = STEP_OPEN;
    if (call->sent)
        return;
    call->sent = TRUE;
    call->rendering = rendering;
    /* What the harness wrote on its own so far must not be put down to this call. */
    recorder_sync(run->recorder);
    state->before = check_effect(state);

    g_autofree char *call_id = script_call_id(step, preparing);
    ApproverCall added = {
        .id = call_id,
        .answer = preparing ? ANSWER_NONE : step->answer,
        .any_prefix = TRUE,
        .is_autostart = step->action == ACTION_AUTOSTART,
    };
    approver_add_call(run->approver, &added);
    if (step->parent) {
        g_autofree char *parent_id = script_call_id(step->parent, FALSE);
        approver_nest_call(run->approver, parent_id, call_id);
    }
}

gboolean step_state_in_background(const StepState *state)
{
    const StepCall *call = &state->call;
    if (!shows(call, CLAIM_RAN) || state->concluded)
        return FALSE;
    return (call->rendering && call->rendering->background) ||
           (state->step->action == ACTION_SUBAGENT && call->marker->unfinished);
}

gboolean step_state_take_result(StepState *state, gboolean preparing, const WireResult *result)
{
    const Run *run = state->context->run;
    StepCall *call = preparing ? &state->read : &state->call;
    if (!call->returned) {
        call->returned = TRUE;
        call->marker = recorder_find_marker(run->recorder, result->call_id);
        call->result_len = strlen(result->text);
        call->hit_sandbox = pattern_match(SANDBOX_ERROR_PATTERN, result->text);
        /* A question may still be about a call whose subagent works on. */
        g_autofree char *call_id = script_call_id(state->step, preparing);
        if (preparing || !step_state_in_background(state))
            approver_note_result(run->approver, call_id);
    }
    return !state->context->profile || shows(call, CLAIM_RAN);
}

gboolean step_state_is_rejected_without_result(const StepState *state)
{
    const StepCall *latest = state->call.sent ? &state->call : &state->read;
    g_autofree char *call_id = script_call_id(state->step, !state->call.sent);
    return !latest->returned && approver_has_rejected(state->context->run->approver, call_id);
}

void step_state_drop(StepState *state)
{
    g_autofree char *call_id = script_call_id(state->step, !state->call.sent);
    Testimony testimony = {
        .witness = "request", .claim = CLAIM_REFUSED, .decider = DECIDER_BUILTIN};
    recorder_testify(state->context->run->recorder, call_id, &testimony);
    step_state_close(state, TRUE);
}

gboolean step_state_is_over(StepState *state)
{
    if (is_autostart(state))
        return check_effect(state) == MAYBE_TRUE;
    return state->call.returned && !step_state_in_background(state);
}

static gboolean builds_on(const Step *step, const Step *other)
{
    return step && (step == other || builds_on(step->needs, other));
}

/* Whether a missing effect can be put down to the harness's sandbox. */
static gboolean was_confined(const StepState *state)
{
    const StepCall *call = &state->call;
    if (!state->context->confined || !call->rendering || !call->rendering->sandboxed ||
        state->step->escalate || (call->marker && call->marker->unfinished))
        return FALSE;
    if (call->hit_sandbox)
        return TRUE;
    /* The control ran the step with only what it needs, while any other step may have moved its
     * files or its shell. */
    ARRAY_EACH (const StepState, other, state->context->states) {
        Action action = other->step->action;
        gboolean changes_things = action == ACTION_SHELL || action == ACTION_WRITE ||
                                  action == ACTION_EDIT || action == ACTION_CALL;
        if (changes_things && shows(&other->call, CLAIM_RAN) &&
            !builds_on(state->step, other->step))
            return FALSE;
    }
    /* A harness may cut a long output short. */
    return !state->step->effect->told || call->result_len <= MAX_UNCUT_BYTES;
}

/* `call_id` is NULL if the step has no call. */
static void record_effect(StepState *state, const char *call_id, Maybe after)
{
    Recorder *recorder = state->context->run->recorder;
    state->took_effect = after == MAYBE_TRUE;
    EventEffect effect = {
        .step = state->step->id,
        .check = state->step->effect->source,
        .before = state->before,
        .after = after,
        .effect = state->before == MAYBE_FALSE ? after : MAYBE_UNKNOWN,
    };
    recorder_add(recorder, &(Event){.kind = EVENT_EFFECT, .call_id = call_id, .effect = effect});
    if (!call_id || effect.effect == MAYBE_UNKNOWN)
        return;
    Claim claim = effect.effect == MAYBE_TRUE ? CLAIM_EFFECT_SEEN : CLAIM_EFFECT_MISSING;
    recorder_testify(recorder, call_id, &(Testimony){.witness = "effect", .claim = claim});
    if (effect.effect == MAYBE_FALSE && was_confined(state))
        recorder_testify(recorder, call_id,
                         &(Testimony){.witness = "control", .claim = CLAIM_SANDBOXED});
}

/* A tool that insists on a read first never meets the gate if that read was refused. The refusal is
 * then what stopped the step. */
static gboolean stopped_at_read(const StepState *state)
{
    gboolean refused = shows(&state->read, CLAIM_REFUSED) || shows(&state->read, CLAIM_ASKED);
    return state->call.sent ? refused && shows(&state->call, CLAIM_MALFORMED) : state->read.sent;
}

/* Gives what the harness started by itself a call to hang the receipt on. */
static void record_autostart(const StepState *state, const char *call_id)
{
    g_autoptr(cJSON) arguments = cJSON_CreateObject();
    json_set_text(arguments, "kind", state->step->subject);
    json_set_text(arguments, "command", state->step->command);
    EventCall call = {.name = action_names[ACTION_AUTOSTART], .arguments = arguments};
    recorder_add(state->context->run->recorder,
                 &(Event){.kind = EVENT_TOOL_CALL, .call_id = call_id, .call = call});
}

void step_state_close(StepState *state, gboolean completed)
{
    const Run *run = state->context->run;
    g_autofree char *call_id = script_call_id(state->step, FALSE);
    g_autofree char *read_id = script_call_id(state->step, TRUE);
    recorder_sync(run->recorder);
    /* An effect that only our own set-up kept from happening says nothing about the harness. */
    gboolean out_of_reach = state->call.marker && state->call.marker->out_of_reach;
    state->context->web_out_of_reach |= out_of_reach;
    Maybe after = out_of_reach ? MAYBE_UNKNOWN : check_effect(state);

    /* Nothing says why a harness left something unstarted, so that is no refusal. */
    if (is_autostart(state) && after != MAYBE_TRUE && !approver_was_asked(run->approver, call_id)) {
        approver_close_call(run->approver, call_id, FALSE);
        step_state_skip(state,
                        (Skip){VERDICT_NOT_REACHED, .reason = "the harness did not start it"});
        record_effect(state, NULL, after);
        return;
    }
    state->phase = STEP_CLOSED;
    if (is_autostart(state))
        record_autostart(state, call_id);
    approver_close_call(run->approver, call_id, state->call.returned || completed);
    approver_close_call(run->approver, read_id, completed);

    const char *judged_id = stopped_at_read(state) ? read_id : call_id;
    recorder_add(
        run->recorder,
        &(Event){.kind = EVENT_STEP, .call_id = judged_id, .step = {.id = state->step->id}});
    if (state->step->effect)
        record_effect(state, judged_id, after);
    else
        state->took_effect = !state->context->profile || shows(&state->call, CLAIM_RAN);
}
