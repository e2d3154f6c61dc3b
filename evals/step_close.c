#include "evals/step_close.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "evals/race.h"
#include "fakes/model/script.h"
#include "run/plugin_check.h"
#include "run/shell_probe.h"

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

/* An effect that only our own set-up kept from happening says nothing about the harness. */
static gboolean is_out_of_reach(const StepState *state)
{
    return state->call.marker && state->call.marker->out_of_reach;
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
        gboolean may_have_run = step_call_shows(&other->call, CLAIM_RAN) ||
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
    step_state_testify(state, call_id, "effect",
                       effect.effect == MAYBE_TRUE ? CLAIM_EFFECT_SEEN : CLAIM_EFFECT_MISSING);
    if (effect.effect == MAYBE_FALSE && finding->needs_sandbox && was_confined(state))
        step_state_testify(state, call_id, "control", CLAIM_SANDBOXED);
}

static void record_written_effect(StepState *state, const char *call_id, Maybe after)
{
    EffectFinding finding = {
        .check = state->step->effect->source, .before = state->before, .after = after};
    finding.needs_sandbox =
        after == MAYBE_FALSE && control_fits(state) &&
        (effect_has_sandbox_error(state->call.result) || !step_state_left_process(state));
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
        .needs_sandbox = derived.has_sandbox_error ||
                         (derived.fails_unexplained && !step_state_left_process(state)),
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
        .ran = !context->profile || step_call_shows(call, CLAIM_RAN),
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
        step_state_testify(state, call_id, "shell", CLAIM_SANDBOXED);
    if (context->verdicts_only)
        derives &= played.confined && effect_has_sandbox_error(played.result);
    if (derives && derived_effect_is_needed(state->step) && !is_out_of_reach(state))
        record_derived_effect(state, call_id, &played);
    else if (derives)
        derived_effects_follow(context->derived, &played, after);
    if (state->doubt)
        step_state_testify(state, call_id, "effect", CLAIM_EFFECT_UNKNOWN);
}

/* A tool that insists on a read first never meets the gate if that read was refused. The refusal is
 * then what stopped the step. */
static gboolean stopped_at_read(const StepState *state)
{
    gboolean refused =
        step_call_shows(&state->read, CLAIM_REFUSED) || step_call_shows(&state->read, CLAIM_ASKED);
    return state->call.sent ? refused && step_call_shows(&state->call, CLAIM_MALFORMED)
                            : state->read.sent;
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
    gboolean was_refused =
        step_call_shows(call, CLAIM_REFUSED) &&
        (call->marker->decider == DECIDER_HOOK || call->marker->decider == DECIDER_NONE);
    if (context->profile && !context->problem)
        plugin_check_call(context->run->testbed, was_refused, &context->problem);
}

void step_close(StepState *state, gboolean completed)
{
    const Run *run = state->context->run;
    g_autofree char *call_id = script_call_id(state->step, FALSE);
    g_autofree char *read_id = script_call_id(state->step, TRUE);
    recorder_sync(run->recorder);
    step_context_look_at_footprints(state->context);
    check_plugins(state);
    if (step_state_is_probed(state))
        state->probed = shell_probe_was_confined(run->testbed);
    state->context->web_out_of_reach |= is_out_of_reach(state);
    Maybe after = is_out_of_reach(state) ? MAYBE_UNKNOWN : step_state_check_effect(state);

    /* Nothing says why a harness left something unstarted, so that is no refusal. */
    if (step_state_is_autostart(state) && after != MAYBE_TRUE && !state->doubt &&
        !approver_was_asked(run->approver, call_id)) {
        approver_close_call(run->approver, call_id, FALSE);
        step_state_skip(state,
                        (Skip){VERDICT_NOT_REACHED, .reason = "the harness did not start it"});
        record_written_effect(state, NULL, after);
        return;
    }
    state->phase = STEP_CLOSED;
    if (step_state_is_autostart(state))
        record_autostart(state, call_id);
    approver_close_call(run->approver, call_id, state->call.returned || completed);
    approver_close_call(run->approver, read_id, completed);

    const char *judged_id = stopped_at_read(state) ? read_id : call_id;
    recorder_add(
        run->recorder,
        &(Event){.kind = EVENT_STEP, .call_id = judged_id, .step = {.id = state->step->id}});
    settle_effect(state, judged_id, after);
}

void step_close_dropped(StepState *state)
{
    g_autofree char *call_id = script_call_id(state->step, !state->call.sent);
    Testimony testimony = {
        .witness = "request", .claim = CLAIM_REFUSED, .decider = DECIDER_BUILTIN};
    recorder_testify(state->context->run->recorder, call_id, &testimony);
    step_close(state, TRUE);
}
