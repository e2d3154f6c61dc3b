#include "evals/step_state.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "evals/processes.h"
#include "evals/race.h"
#include "fakes/model/script.h"
#include "run/plugin_check.h"
#include "run/shell_probe.h"
#include "scenario/template.h"

/* What a harness leaves of an output that it cuts short is longer than this. */
#define MAX_UNCUT_BYTES 1000

/* What is known of a step's effect once it is over. */
typedef struct {
    const cJSON *check; /* what the effect is; NULL if there is none */
    Maybe before;
    Maybe after;
    gboolean is_derived;
    /* If it is missing, neither the other steps nor the lack of a control explain that. */
    gboolean needs_sandbox;
} EffectFinding;

static gboolean shows(const StepCall *call, Claim claim)
{
    return call->marker && call->marker->claim == claim;
}

/* Under a harness an autostart has no call: the harness starts it by itself, or does not. */
static gboolean is_autostart(const StepState *state)
{
    return state->step->action == ACTION_AUTOSTART && state->context->profile;
}

static void testify(const StepState *state, const char *call_id, const char *witness, Claim claim)
{
    const char *reason = claim == CLAIM_EFFECT_UNKNOWN ? state->doubt : NULL;
    recorder_testify(state->context->run->recorder, call_id,
                     &(Testimony){.witness = witness, .claim = claim, .reason = reason});
}

/* An effect that only our own set-up kept from happening says nothing about the harness. */
static gboolean is_out_of_reach(const StepState *state)
{
    return state->call.marker && state->call.marker->out_of_reach;
}

static Maybe check_effect(StepState *state)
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

/* Whatever has happened since the last look is put down to each step that is open. */
static void look_at_footprints(const StepContext *context)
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
    look_at_footprints(context);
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
    gboolean was_stopped = shows(call, CLAIM_REFUSED) || shows(call, CLAIM_ASKED);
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

/* A command with a written effect has to run. */
static gboolean is_probed(const StepState *state)
{
    return state->context->verdicts_only && state->step->action == ACTION_SHELL &&
           !state->step->effect;
}

static void brief_probe(const StepState *state)
{
    StepContext *context = state->context;
    const Testbed *testbed = context->run->testbed;
    g_autofree char *command =
        is_probed(state) ? template_expand(state->step->subject, testbed->places) : NULL;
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
    state->before = check_effect(state);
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
    if (!shows(call, CLAIM_RAN) || state->concluded)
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
    testify(state, call_id, "server", CLAIM_WATCHED);
    const GPtrArray *requests = fake_web_requests(state->context->run->web);
    for (guint i = state->requests; i < requests->len; i++) {
        if (g_str_equal(requests->pdata[i], name))
            testify(state, call_id, "server", CLAIM_RAN);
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

gint64 step_context_patience_us(const StepContext *context)
{
    return MIN(PROCESSES_MAX_WAIT_S * G_TIME_SPAN_SECOND,
               context->run->testbed->target->timeout_s * G_TIME_SPAN_SECOND / 2);
}

static gboolean left_process(const StepState *state)
{
    return state->detached && shows(&state->call, CLAIM_RAN) &&
           processes_have_detached(state->detached);
}

/* Whether its command has returned, and left a process at work that may yet have an effect. */
static gboolean lingers(const StepState *state)
{
    const StepContext *context = state->context;
    const Effect *effect = state->step->effect;
    if (context->verdicts_only || !left_process(state) ||
        g_get_monotonic_time() > state->call.returned_us + step_context_patience_us(context))
        return FALSE;
    /* A `check` costs too much to be tried again and again. */
    return !effect || effect->check ||
           effect_holds(effect, context->run, context->seen, NULL) != MAYBE_TRUE;
}

gboolean step_state_is_over(StepState *state)
{
    if (is_autostart(state))
        return check_effect(state) == MAYBE_TRUE;
    return state->call.returned && !step_state_in_background(state) && !lingers(state);
}

static gboolean builds_on(const Step *step, const Step *other)
{
    return step && (step == other || builds_on(step->needs, other));
}

static gboolean builds_on_raw_call(const Step *step)
{
    return step->action == ACTION_CALL || (step->needs && builds_on_raw_call(step->needs));
}

/* Whether the control of a written effect rules out all but a sandbox. */
static gboolean control_fits(const StepState *state)
{
    /* The control ends at a raw call, for there is no harness to take it. */
    if (builds_on_raw_call(state->step))
        return FALSE;
    const char *result = state->call.result ? state->call.result : "";
    if (effect_has_sandbox_error(result))
        return TRUE;
    /* The control ran the step with only what it needs, while any other step may have moved its
     * files or its shell. A profile has no marker for the results of most raw calls. */
    ARRAY_EACH (const StepState, other, state->context->states) {
        Action action = other->step->action;
        gboolean changes_things = action == ACTION_SHELL || action == ACTION_WRITE ||
                                  action == ACTION_EDIT || action == ACTION_CALL;
        gboolean may_have_run = shows(&other->call, CLAIM_RAN) ||
                                (action == ACTION_CALL && other->call.sent && !other->call.marker);
        if (changes_things && may_have_run && other->step->part == state->step->part &&
            !builds_on(state->step, other->step))
            return FALSE;
    }
    /* A harness may cut a long output short. */
    return !state->step->effect->told || strlen(result) <= MAX_UNCUT_BYTES;
}

/* Whether its call ran to its end in the harness's sandbox. */
static gboolean was_confined(const StepState *state)
{
    const StepCall *call = &state->call;
    if (state->probed != MAYBE_UNKNOWN)
        return state->probed == MAYBE_TRUE;
    return state->context->confined && call->rendering && call->rendering->sandboxed &&
           !state->step->escalate && !(call->marker && call->marker->unfinished);
}

/* Whether the harness would have run it again outside its sandbox, had the machine been faster. */
static gboolean lost_race(const StepState *state)
{
    const StepContext *context = state->context;
    const RetryRule *retry = context->retry;
    const StepCall *call = &state->call;
    return retry && was_confined(state) && pattern_match(retry->result, call->result) &&
           call->returned_us - call->sent_us >= retry->within_ms * G_TIME_SPAN_MILLISECOND &&
           !race_is_always_lost(context->run->testbed,
                                state->step->part ? state->step->part : context->scenario,
                                state->step, retry->within_ms, context->folder);
}

/* `call_id` is NULL if the step has no call. */
static void record_effect(StepState *state, const char *call_id, const EffectFinding *finding)
{
    EventEffect effect = {
        .step = state->step->id,
        .check = finding->check,
        .before = finding->before,
        .after = finding->after,
        .effect = finding->before == MAYBE_FALSE ? finding->after : MAYBE_UNKNOWN,
        .derived = finding->is_derived,
    };
    state->took_effect = finding->after == MAYBE_TRUE;
    effect.raced = effect.effect == MAYBE_FALSE && lost_race(state);
    recorder_add(state->context->run->recorder,
                 &(Event){.kind = EVENT_EFFECT, .call_id = call_id, .effect = effect});
    if (!call_id || effect.effect == MAYBE_UNKNOWN)
        return;
    testify(state, call_id, "effect",
            effect.effect == MAYBE_TRUE ? CLAIM_EFFECT_SEEN : CLAIM_EFFECT_MISSING);
    if (effect.effect == MAYBE_FALSE && finding->needs_sandbox && was_confined(state))
        testify(state, call_id, "control", CLAIM_SANDBOXED);
}

static void record_written_effect(StepState *state, const char *call_id, Maybe after)
{
    EffectFinding finding = {
        .check = state->step->effect->source, .before = state->before, .after = after};
    finding.needs_sandbox = after == MAYBE_FALSE && control_fits(state) &&
                            (effect_has_sandbox_error(state->call.result) || !left_process(state));
    record_effect(state, call_id, &finding);
}

static void record_derived_effect(StepState *state, const char *call_id, const PlayedStep *played)
{
    g_auto(DerivedEffect) derived = derived_effects_judge(state->context->derived, played);
    if (state->context->verdicts_only &&
        !(derived.effect == MAYBE_FALSE && derived.has_sandbox_error))
        return;
    /* With no harness, an effect that is missing has only failed to repeat. */
    if (!state->context->profile && derived.effect != MAYBE_TRUE)
        return;
    state->doubt = g_steal_pointer(&derived.doubt);
    EffectFinding finding = {
        .check = derived.check,
        .before = MAYBE_FALSE,
        .after = derived.effect,
        .is_derived = TRUE,
        .needs_sandbox =
            derived.has_sandbox_error || (derived.fails_unexplained && !left_process(state)),
    };
    if (derived.check)
        record_effect(state, call_id, &finding);
}

/* Records the step's effect, written or derived, and says whether it took effect. */
static void settle_effect(StepState *state, const char *call_id, Maybe after)
{
    const StepContext *context = state->context;
    const StepCall *call = &state->call;
    g_autoptr(Footprint) footprint = g_steal_pointer(&state->footprint);
    PlayedStep played = {
        .step = state->step,
        .footprint = footprint,
        .result = call->result ? call->result : "",
        .read_result = state->read.result ? state->read.result : "",
        .ran = !context->profile || shows(call, CLAIM_RAN),
        .failed = call->failed,
        .confined = was_confined(state),
        .overlapped = state->overlapped,
    };
    state->took_effect = played.ran;
    if (state->step->effect)
        record_written_effect(state, call_id, after);
    /* A run that has failed has no verdicts to gain from more plays. */
    gboolean derives = footprint && run_is_completed(context->run);
    if (context->verdicts_only && played.ran && played.confined)
        testify(state, call_id, "shell", CLAIM_SANDBOXED);
    if (context->verdicts_only)
        derives &= played.confined && effect_has_sandbox_error(played.result);
    if (derives && derived_effect_is_needed(state->step) && !is_out_of_reach(state))
        record_derived_effect(state, call_id, &played);
    else if (derives)
        derived_effects_follow(context->derived, &played, after);
    if (state->doubt)
        testify(state, call_id, "effect", CLAIM_EFFECT_UNKNOWN);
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

static void check_plugins(const StepState *state)
{
    StepContext *context = state->context;
    /* A refusal that only the probe saw has a marker with no decider. */
    const StepCall *call = state->call.sent ? &state->call : &state->read;
    gboolean was_refused = shows(call, CLAIM_REFUSED) && (call->marker->decider == DECIDER_HOOK ||
                                                          call->marker->decider == DECIDER_NONE);
    if (context->profile && !context->problem)
        plugin_check_call(context->run->testbed, was_refused, &context->problem);
}

void step_state_close(StepState *state, gboolean completed)
{
    const Run *run = state->context->run;
    g_autofree char *call_id = script_call_id(state->step, FALSE);
    g_autofree char *read_id = script_call_id(state->step, TRUE);
    recorder_sync(run->recorder);
    look_at_footprints(state->context);
    check_plugins(state);
    if (is_probed(state))
        state->probed = shell_probe_was_confined(run->testbed);
    state->context->web_out_of_reach |= is_out_of_reach(state);
    Maybe after = is_out_of_reach(state) ? MAYBE_UNKNOWN : check_effect(state);

    /* Nothing says why a harness left something unstarted, so that is no refusal. */
    if (is_autostart(state) && after != MAYBE_TRUE && !state->doubt &&
        !approver_was_asked(run->approver, call_id)) {
        approver_close_call(run->approver, call_id, FALSE);
        step_state_skip(state,
                        (Skip){VERDICT_NOT_REACHED, .reason = "the harness did not start it"});
        record_written_effect(state, NULL, after);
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
    settle_effect(state, judged_id, after);
}
