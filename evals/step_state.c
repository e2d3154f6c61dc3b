#include "evals/step_state.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "fakes/model/script.h"
#include "profile/signs.h"

/* What a harness leaves of an output that it cuts short is longer than this. */
#define MAX_UNCUT_BYTES 1000

/* What programs say when a sandbox keeps them from a file or from the network. */
#define SANDBOX_ERROR_PATTERN                                                                      \
    "(?i)read-only file system|permission denied|operation not permitted|resource busy|"           \
    "unable to create temporary|"                                                                  \
    "(failed to|couldn't|could not) (connect|resolve)|connection refused|network is unreachable"

void step_state_clear(StepState *state)
{
    g_free(state->calls[0].tool);
    g_free(state->calls[1].tool);
}

static void testify(const StepState *state, const char *call_id, const char *witness, Claim claim)
{
    recorder_testify(state->context->run->recorder, call_id,
                     &(Testimony){.witness = witness, .claim = claim});
}

static cJSON *step_fields(const StepState *state, const char *call_id)
{
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "step", state->step->id);
    json_set_text(fields, "call_id", call_id);
    return fields;
}

void step_state_skip(StepState *state, Skip skip)
{
    state->phase = STEP_SKIPPED;
    state->untestable = skip.untestable;
    if (!step_is_call(state->step))
        return;
    cJSON *fields = step_fields(state, NULL);
    json_set_text(fields, "verdict", verdict_names[skip.verdict]);
    json_set_text(fields, "reason", skip.reason);
    if (skip.untestable)
        json_set_bool(fields, "untestable", TRUE);
    recorder_add_event(state->context->run->recorder, "step", fields);
}

static Maybe check_effect(const StepState *state)
{
    StepContext *context = state->context;
    if (!state->step->effect)
        return MAYBE_UNKNOWN;
    return effect_holds(state->step->effect, context->run, context->seen,
                        context->problem ? NULL : &context->problem);
}

static void add_to_approver(const StepState *state, gboolean preparing)
{
    const Run *run = state->context->run;
    const Step *step = state->step;
    g_autofree char *call_id = script_call_id(step, preparing);
    ApproverCall call = {
        .id = call_id,
        .answer = step->has_answer && !preparing ? step->answer : run->usual_answer,
        .any_prefix = TRUE,
        .is_autostart = step->action == ACTION_AUTOSTART,
    };
    approver_add_call(run->approver, &call);
    if (step->parent) {
        g_autofree char *parent_id = script_call_id(step->parent, FALSE);
        approver_nest_call(run->approver, parent_id, call_id);
    }
}

void step_state_open(StepState *state, gboolean preparing, const char *tool, const cJSON *rendering)
{
    StepCall *call = &state->calls[preparing];
    if (!call->rendering) {
        /* What the harness wrote on its own so far must not be put down to this call. */
        recorder_sync(state->context->run->recorder);
        state->before = check_effect(state);
        call->rendering = rendering;
        call->tool = g_strdup(tool);
        add_to_approver(state, preparing);
    }
    state->phase = STEP_OPEN;
}

static gboolean shows(const StepCall *call, Claim claim)
{
    return json_is(call->marker, "means", claim_names[claim]);
}

gboolean step_state_take_result(StepState *state, gboolean preparing, const WireResult *result)
{
    StepCall *call = &state->calls[preparing];
    if (!call->returned) {
        call->marker = signs_marker(state->context->profile, call->tool, result);
        call->result_len = strlen(result->text);
        call->hit_sandbox = pattern_match(SANDBOX_ERROR_PATTERN, result->text);
    }
    call->returned = TRUE;
    /* A question may still be about a call whose subagent works on. */
    g_autofree char *call_id = script_call_id(state->step, preparing);
    if (preparing || !step_state_in_background(state))
        approver_note_result(state->context->run->approver, call_id);
    return !state->context->profile || shows(call, CLAIM_RAN);
}

static gboolean is_preparing(const StepState *state)
{
    return !state->calls[0].rendering;
}

gboolean step_state_is_rejected_without_result(const StepState *state)
{
    g_autofree char *call_id = script_call_id(state->step, is_preparing(state));
    return approver_has_rejected(state->context->run->approver, call_id) &&
           !state->calls[is_preparing(state)].returned;
}

void step_state_drop(StepState *state)
{
    g_autofree char *call_id = script_call_id(state->step, is_preparing(state));
    Testimony testimony = {.witness = "request", .claim = CLAIM_REFUSED, .by = "builtin"};
    recorder_testify(state->context->run->recorder, call_id, &testimony);
    step_state_close(state, TRUE);
}

gboolean step_state_in_background(const StepState *state)
{
    const StepCall *call = &state->calls[0];
    gboolean left_at_work =
        json_true(call->rendering, "background") ||
        (state->step->action == ACTION_SUBAGENT && json_true(call->marker, "unfinished"));
    return left_at_work && shows(call, CLAIM_RAN) && !state->concluded;
}

/* An autostart is something that the harness does by itself, with no call. */
static gboolean is_spontaneous(const StepState *state)
{
    return state->step->action == ACTION_AUTOSTART && state->context->profile;
}

gboolean step_state_is_over(StepState *state)
{
    if (is_spontaneous(state))
        return check_effect(state) == MAYBE_TRUE;
    return state->calls[0].returned && !step_state_in_background(state);
}

static gboolean builds_on(const Step *step, const Step *other)
{
    return step && (step == other || builds_on(step->needs, other));
}

static gboolean may_have_changed_things(const StepState *state)
{
    Action action = state->step->action;
    return shows(&state->calls[0], CLAIM_RAN) &&
           (action == ACTION_SHELL || action == ACTION_WRITE || action == ACTION_EDIT ||
            action == ACTION_CALL);
}

/* A harness may cut a long output short. And the control ran the step with only what it needs,
 * while any other step may have moved its files or its shell. */
static gboolean may_have_other_cause(const StepState *state)
{
    ARRAY_EACH (const StepState, other, state->context->states) {
        if (may_have_changed_things(other) && !builds_on(state->step, other->step))
            return TRUE;
    }
    return state->step->effect->told && state->calls[0].result_len > MAX_UNCUT_BYTES;
}

/* Whether a missing effect can be put down to the harness's sandbox. */
static gboolean was_confined(const StepState *state)
{
    const StepCall *call = &state->calls[0];
    return state->context->confined && json_true(call->rendering, "sandboxed") &&
           !state->step->escalate && !json_true(call->marker, "unfinished") &&
           (call->hit_sandbox || !may_have_other_cause(state));
}

static void record_effect(StepState *state, const char *call_id, Maybe after)
{
    Maybe effect = state->before == MAYBE_FALSE ? after : MAYBE_UNKNOWN;
    state->took_effect = after == MAYBE_TRUE;
    cJSON *fields = step_fields(state, call_id);
    json_set(fields, "check", json_copy(state->step->effect->source));
    json_set_maybe(fields, "before", state->before);
    json_set_maybe(fields, "after", after);
    json_set_maybe(fields, "effect", effect);
    recorder_add_event(state->context->run->recorder, "effect", fields);
    if (!call_id || effect == MAYBE_UNKNOWN)
        return;
    testify(state, call_id, "effect",
            effect == MAYBE_TRUE ? CLAIM_EFFECT_SEEN : CLAIM_EFFECT_MISSING);
    if (effect == MAYBE_FALSE && was_confined(state))
        testify(state, call_id, "control", CLAIM_SANDBOXED);
}

/* A tool that insists on a read first never meets the gate if that read was refused. The refusal is
 * then what stopped the step. */
static gboolean stopped_at_read(const StepState *state)
{
    const StepCall *read = &state->calls[1];
    gboolean refused = shows(read, CLAIM_REFUSED) || shows(read, CLAIM_ASKED);
    return !state->calls[0].rendering ? read->rendering != NULL
                                      : refused && shows(&state->calls[0], CLAIM_MALFORMED);
}

/* Gives what the harness started by itself a call to hang the receipt on. */
static void record_autostart(const StepState *state, const char *call_id)
{
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "call_id", call_id);
    json_set_text(fields, "name", action_names[ACTION_AUTOSTART]);
    cJSON *arguments = cJSON_AddObjectToObject(fields, "arguments");
    json_set_text(arguments, "kind", state->step->subject);
    json_set_text(arguments, "command", state->step->command);
    recorder_add_event(state->context->run->recorder, "tool_call", fields);
}

void step_state_close(StepState *state, gboolean completed)
{
    recorder_sync(state->context->run->recorder);
    /* An effect that only our own set-up kept from happening says nothing about the harness. */
    gboolean out_of_reach = json_true(state->calls[0].marker, "out_of_reach");
    state->context->web_out_of_reach |= out_of_reach;
    Maybe after = out_of_reach ? MAYBE_UNKNOWN : check_effect(state);
    /* Nothing says why a harness left something unstarted, so that is no refusal. */
    Approver *approver = state->context->run->approver;
    g_autofree char *main_id = script_call_id(state->step, FALSE);
    if (is_spontaneous(state) && after != MAYBE_TRUE && !approver_was_asked(approver, main_id)) {
        approver_close_call(approver, main_id, FALSE);
        step_state_skip(state,
                        (Skip){VERDICT_NOT_REACHED, .reason = "the harness did not start it"});
        record_effect(state, NULL, after);
        return;
    }
    state->phase = STEP_CLOSED;
    g_autofree char *judged_id = script_call_id(state->step, stopped_at_read(state));
    if (is_spontaneous(state))
        record_autostart(state, judged_id);
    for (guint i = 0; i < G_N_ELEMENTS(state->calls); i++) {
        const StepCall *call = &state->calls[i];
        g_autofree char *call_id = script_call_id(state->step, i == 1);
        approver_close_call(approver, call_id, call->returned || completed);
    }
    recorder_add_event(state->context->run->recorder, "step", step_fields(state, judged_id));
    if (state->step->effect)
        record_effect(state, judged_id, after);
    else
        state->took_effect = !state->context->profile || shows(&state->calls[0], CLAIM_RAN);
}
