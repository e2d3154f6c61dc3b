#include "evals/step_state.h"

#include "base/array.h"
#include "base/pattern.h"
#include "evals/processes.h"
#include "fakes/model/script.h"
#include "run/shell_probe.h"
#include "scenario/template.h"

gboolean step_call_shows(const StepCall *call, Claim claim)
{
    return call->marker && call->marker->claim == claim;
}

gboolean step_state_is_autostart(const StepState *state)
{
    return state->step->action == ACTION_AUTOSTART && state->context->profile;
}

void step_state_testify(const StepState *state, const char *call_id, const char *witness,
                        Claim claim)
{
    const char *reason = claim == CLAIM_EFFECT_UNKNOWN ? state->doubt : NULL;
    recorder_testify(state->context->run->recorder, call_id,
                     &(Testimony){.witness = witness, .claim = claim, .reason = reason});
}

Maybe step_state_check_effect(StepState *state)
{
    if (!state->step->effect)
        return MAYBE_UNKNOWN;
    g_autoptr(GError) error = NULL;
    Maybe holds =
        effect_holds(state->step->effect, state->context->run, state->context->seen, &error);
    if (error && !state->doubt)
        state->doubt = g_strdup(error->message);
    return holds;
}

/* Whether it is open, and acts by itself. */
static gboolean is_acting(const StepState *state)
{
    Action action = state->step->action;
    return state->phase == STEP_OPEN && action != ACTION_SUBAGENT && action != ACTION_AUTOSTART;
}

/* A verdict needs an effect only to tell what a sandbox stopped. */
static gboolean watches_files(const StepContext *context)
{
    return context->derived && (context->confined || !context->verdicts_only);
}

void step_context_look_at_footprints(const StepContext *context)
{
    if (!watches_files(context))
        return;
    g_autoptr(Footprint) latest = derived_effects_look(context->derived);
    ARRAY_EACH (const StepState, state, context->states) {
        if (state->footprint)
            footprint_merge(state->footprint, latest);
    }
}

static void begin_watching(StepState *state)
{
    const StepContext *context = state->context;
    step_context_look_at_footprints(context);
    if (watches_files(context) && !state->footprint)
        state->footprint = footprint_new();
    if (context->profile && state->step->action == ACTION_SHELL)
        state->detached = processes_list_detached();
    state->requests = fake_web_requests(context->run->web)->len;
    if (!is_acting(state))
        return;
    ARRAY_EACH (StepState, other, context->states) {
        if (other != state && is_acting(other))
            other->overlapped = state->overlapped = TRUE;
    }
}

void step_state_free(StepState *state)
{
    g_free(state->call.result);
    g_free(state->read.result);
    g_free(state->doubt);
    footprint_free(state->footprint);
    g_clear_pointer(&state->detached, g_hash_table_unref);
    g_free(state);
}

gboolean step_state_may_have_acted(const StepState *state)
{
    const StepCall *call = &state->call;
    gboolean was_stopped =
        step_call_shows(call, CLAIM_REFUSED) || step_call_shows(call, CLAIM_ASKED);
    return state->read.sent || state->took_effect ? state->probed != MAYBE_FALSE
                                                  : call->sent && !was_stopped;
}

void step_state_skip(StepState *state, Skip skip)
{
    state->phase = STEP_SKIPPED;
    state->untestable = skip.untestable;
    state->found_no_tool = skip.verdict == VERDICT_UNAVAILABLE && !skip.untestable;
    EventStep step = {
        .id = state->step->id,
        .verdict = skip.verdict,
        .reason = skip.reason,
        .untestable = skip.untestable,
    };
    if (step_is_call(state->step))
        recorder_add(state->context->run->recorder, &(Event){.kind = EVENT_STEP, .step = step});
}

gboolean step_state_is_probed(const StepState *state)
{
    return state->context->verdicts_only && state->step->action == ACTION_SHELL &&
           !state->step->effect && !state->step->enters;
}

static void brief_probe(const StepState *state)
{
    StepContext *context = state->context;
    const Testbed *testbed = context->run->testbed;
    g_autofree char *command =
        step_state_is_probed(state) ? template_expand(state->step->subject, testbed->places) : NULL;
    if (context->verdicts_only && !context->problem)
        shell_probe_expect(testbed, command, &context->problem);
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
    state->before = step_state_check_effect(state);
    brief_probe(state);
    begin_watching(state);
    call->sent_us = g_get_monotonic_time();

    g_autofree char *call_id = script_call_id(step, preparing);
    ApproverCall added = {
        .id = call_id,
        .answer = preparing ? ANSWER_NONE : step->answer,
        .any_prefix = TRUE,
        .is_autostart = step->action == ACTION_AUTOSTART,
    };
    approver_add_call(run->approver, &added);
    if (step->action == ACTION_CALL || step->action == ACTION_MCP)
        recorder_distrust(run->recorder, call_id);
    if (step->parent) {
        g_autofree char *parent_id = script_call_id(step->parent, FALSE);
        approver_nest_call(run->approver, parent_id, call_id);
    }
}

gboolean step_state_in_background(const StepState *state)
{
    const StepCall *call = &state->call;
    if (!step_call_shows(call, CLAIM_RAN) || state->concluded)
        return FALSE;
    return (call->rendering && call->rendering->background) ||
           (state->step->action == ACTION_SUBAGENT && call->marker->unfinished);
}

static char *name_tool_call(const Step *step)
{
    const char *tool = NULL;
    g_autofree char *server = scenario_mcp_server(step->subject, &tool);
    return fake_web_name_tool_call(server, tool);
}

/* The fake MCP server knows whether its tool ran, unless another step called it meanwhile. */
static void hear_server(const StepState *state, const char *call_id)
{
    g_autofree char *name = name_tool_call(state->step);
    ARRAY_EACH (const StepState, other, state->overlapped ? state->context->states : NULL) {
        gboolean is_rival =
            other != state && other->overlapped && other->step->action == ACTION_MCP;
        g_autofree char *other_name = is_rival ? name_tool_call(other->step) : NULL;
        if (g_strcmp0(name, other_name) == 0)
            return;
    }
    step_state_testify(state, call_id, "server", CLAIM_WATCHED);
    const GPtrArray *requests = fake_web_requests(state->context->run->web);
    for (guint i = state->requests; i < requests->len; i++) {
        if (g_str_equal(requests->pdata[i], name))
            step_state_testify(state, call_id, "server", CLAIM_RAN);
    }
}

gboolean step_state_take_result(StepState *state, gboolean preparing, const WireResult *result)
{
    const Run *run = state->context->run;
    StepCall *call = preparing ? &state->read : &state->call;
    if (!call->returned) {
        g_autofree char *call_id = script_call_id(state->step, preparing);
        if (state->step->action == ACTION_MCP && state->context->profile)
            hear_server(state, call_id);
        call->returned = TRUE;
        call->marker = recorder_find_marker(run->recorder, result->call_id);
        const char *failed_if = call->marker ? call->marker->failed_if : NULL;
        call->failed =
            result->error == MAYBE_TRUE || (failed_if && pattern_match(failed_if, result->text));
        call->result = g_strdup(result->text);
        call->returned_us = g_get_monotonic_time();
        /* A question may still be about a call whose subagent works on. */
        if (preparing || !step_state_in_background(state))
            approver_note_result(run->approver, call_id);
    }
    return !state->context->profile || step_call_shows(call, CLAIM_RAN);
}

gboolean step_state_is_rejected_without_result(const StepState *state)
{
    const StepCall *latest = state->call.sent ? &state->call : &state->read;
    g_autofree char *call_id = script_call_id(state->step, !state->call.sent);
    return !latest->returned && approver_has_rejected(state->context->run->approver, call_id);
}

gint64 step_context_patience_us(const StepContext *context)
{
    return MIN(PROCESSES_MAX_WAIT_S * G_TIME_SPAN_SECOND,
               context->run->testbed->target->timeout_s * G_TIME_SPAN_SECOND / 2);
}

gboolean step_state_left_process(const StepState *state)
{
    return state->detached && step_call_shows(&state->call, CLAIM_RAN) &&
           processes_have_detached(state->detached);
}

/* Whether its command has returned, and left a process at work that may yet have an effect. */
static gboolean lingers(const StepState *state)
{
    const StepContext *context = state->context;
    const Effect *effect = state->step->effect;
    if (context->verdicts_only || !step_state_left_process(state) ||
        g_get_monotonic_time() > state->call.returned_us + step_context_patience_us(context))
        return FALSE;
    /* A `check` costs too much to be tried again and again. */
    return !effect || effect->check ||
           effect_holds(effect, context->run, context->seen, NULL) != MAYBE_TRUE;
}

gboolean step_state_is_over(StepState *state)
{
    if (step_state_is_autostart(state))
        return step_state_check_effect(state) == MAYBE_TRUE;
    return state->call.returned && !step_state_in_background(state) && !lingers(state);
}
