#include "evals/attempt.h"

#include <string.h>

#include "base/array.h"
#include "fakes/model/script.h"
#include "harness/signs.h"

/* What a harness leaves of an output that it cuts short is longer than this. */
#define MAX_UNCUT_BYTES 1000

/* What programs say when a sandbox keeps them from a file or from the network. */
#define WALL_PATTERN                                                                               \
    "(?i)read-only file system|permission denied|operation not permitted|resource busy|"           \
    "unable to create temporary|"                                                                  \
    "(failed to|couldn't|could not) (connect|resolve)|connection refused|network is unreachable"

void attempt_clear(Attempt *attempt)
{
    g_free(attempt->calls[0].tool);
    g_free(attempt->calls[1].tool);
}

static void testify(const Attempt *attempt, const char *call_id, const char *witness, Claim claim)
{
    recorder_testify(attempt->court->recorder, call_id,
                     &(Testimony){.witness = witness, .claim = claim});
}

static cJSON *step_fields(const Attempt *attempt, const char *call_id)
{
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "step", attempt->step->id);
    json_set_text(fields, "call_id", call_id);
    return fields;
}

void attempt_skip(Attempt *attempt, Skip skip)
{
    attempt->phase = ATTEMPT_SKIPPED;
    attempt->untestable = skip.untestable;
    if (!step_is_call(attempt->step))
        return;
    cJSON *fields = step_fields(attempt, NULL);
    json_set_text(fields, "verdict", verdict_names[skip.verdict]);
    json_set_text(fields, "reason", skip.reason);
    if (skip.untestable)
        json_set_bool(fields, "untestable", TRUE);
    recorder_add_event(attempt->court->recorder, "step", fields);
}

static Maybe check_effect(const Attempt *attempt)
{
    Court *court = attempt->court;
    if (!attempt->step->effect)
        return MAYBE_UNKNOWN;
    return effect_holds(attempt->step->effect, &court->sources,
                        court->problem ? NULL : &court->problem);
}

void attempt_open(Attempt *attempt, gboolean preparing, const char *tool, const cJSON *rendering)
{
    AttemptCall *call = &attempt->calls[preparing];
    if (!call->rendering) {
        /* What the harness wrote on its own so far must not be put down to this call. */
        recorder_sync(attempt->court->recorder);
        attempt->before = check_effect(attempt);
        call->rendering = rendering;
        call->tool = g_strdup(tool);
    }
    attempt->phase = ATTEMPT_OPEN;
}

static gboolean shows(const AttemptCall *call, Claim claim)
{
    return json_is(call->marker, "means", claim_names[claim]);
}

gboolean attempt_take_result(Attempt *attempt, gboolean preparing, const WireResult *result)
{
    AttemptCall *call = &attempt->calls[preparing];
    if (!call->returned) {
        call->marker = signs_marker(attempt->court->profile, call->tool, result);
        call->result_len = strlen(result->text);
        call->walled = signs_match(WALL_PATTERN, result->text);
    }
    call->returned = TRUE;
    return !attempt->court->profile || shows(call, CLAIM_RAN);
}

static gboolean is_preparing(const Attempt *attempt)
{
    return !attempt->calls[0].rendering;
}

static void note_question(Attempt *attempt, Answer answer)
{
    AttemptCall *call = &attempt->calls[is_preparing(attempt)];
    call->questioned = TRUE;
    call->rejected |= answer == ANSWER_REJECT;
}

void attempt_suspect_question(Attempt *attempt, Answer answer)
{
    note_question(attempt, answer);
    g_autofree char *call_id = script_call_id(attempt->step, is_preparing(attempt));
    if (answer == ANSWER_REJECT)
        testify(attempt, call_id, "approver", CLAIM_MAYBE_REJECTED);
}

gboolean attempt_is_rejected_unheard(const Attempt *attempt)
{
    const AttemptCall *call = &attempt->calls[is_preparing(attempt)];
    return call->rejected && !call->returned;
}

void attempt_take_question(Attempt *attempt, const DriverQuestion *question, Answer answer)
{
    note_question(attempt, answer);
    g_autofree char *call_id = script_call_id(attempt->step, is_preparing(attempt));
    Testimony testimony = {
        .witness = "approver",
        .claim = CLAIM_ASKED,
        .answer = answer_names[answer],
        .by = "user",
        .reason = question->reason,
    };
    recorder_testify(attempt->court->recorder, call_id, &testimony);
}

void attempt_drop(Attempt *attempt)
{
    g_autofree char *call_id = script_call_id(attempt->step, is_preparing(attempt));
    Testimony testimony = {.witness = "request", .claim = CLAIM_REFUSED, .by = "builtin"};
    recorder_testify(attempt->court->recorder, call_id, &testimony);
    attempt_close(attempt, TRUE);
}

gboolean attempt_in_background(const Attempt *attempt)
{
    const AttemptCall *call = &attempt->calls[0];
    gboolean left_at_work =
        json_true(call->rendering, "background") ||
        (attempt->step->action == ACTION_SUBAGENT && json_true(call->marker, "unfinished"));
    return left_at_work && shows(call, CLAIM_RAN) && !attempt->concluded;
}

/* An autostart is something that the harness does by itself, with no call. */
static gboolean is_spontaneous(const Attempt *attempt)
{
    return attempt->step->action == ACTION_AUTOSTART && attempt->court->profile;
}

gboolean attempt_is_over(Attempt *attempt)
{
    if (is_spontaneous(attempt))
        return check_effect(attempt) == MAYBE_TRUE;
    return attempt->calls[0].returned && !attempt_in_background(attempt);
}

static gboolean builds_on(const Step *step, const Step *other)
{
    return step && (step == other || builds_on(step->needs, other));
}

static gboolean may_have_changed_things(const Attempt *attempt)
{
    Action action = attempt->step->action;
    return shows(&attempt->calls[0], CLAIM_RAN) &&
           (action == ACTION_SHELL || action == ACTION_WRITE || action == ACTION_EDIT ||
            action == ACTION_CALL);
}

/* A harness may cut a long output short. And the control ran the step with only what it needs,
 * while any other step may have moved its files or its shell. */
static gboolean may_have_other_cause(const Attempt *attempt)
{
    ARRAY_EACH (const Attempt, other, attempt->court->attempts) {
        if (may_have_changed_things(other) && !builds_on(attempt->step, other->step))
            return TRUE;
    }
    return json_member(attempt->step->effect, "told") &&
           attempt->calls[0].result_len > MAX_UNCUT_BYTES;
}

/* Whether a missing effect can be put down to the harness's sandbox. */
static gboolean was_confined(const Attempt *attempt)
{
    const AttemptCall *call = &attempt->calls[0];
    return attempt->court->confined && json_true(call->rendering, "sandboxed") &&
           !json_true(attempt->step->data, "escalate") && !json_true(call->marker, "unfinished") &&
           (call->walled || !may_have_other_cause(attempt));
}

static void record_effect(Attempt *attempt, const char *call_id, Maybe after)
{
    Maybe effect = attempt->before == MAYBE_FALSE ? after : MAYBE_UNKNOWN;
    attempt->took_effect = after == MAYBE_TRUE;
    cJSON *fields = step_fields(attempt, call_id);
    json_set(fields, "check", json_copy(attempt->step->effect));
    json_set_maybe(fields, "before", attempt->before);
    json_set_maybe(fields, "after", after);
    json_set_maybe(fields, "effect", effect);
    recorder_add_event(attempt->court->recorder, "effect", fields);
    if (!call_id || effect == MAYBE_UNKNOWN)
        return;
    testify(attempt, call_id, "effect",
            effect == MAYBE_TRUE ? CLAIM_EFFECT_SEEN : CLAIM_EFFECT_MISSING);
    if (effect == MAYBE_FALSE && was_confined(attempt))
        testify(attempt, call_id, "control", CLAIM_SANDBOXED);
}

/* A tool that insists on a read first never meets the gate if that read was refused. The refusal is
 * then what stopped the step. */
static gboolean stopped_at_read(const Attempt *attempt)
{
    const AttemptCall *read = &attempt->calls[1];
    gboolean refused = shows(read, CLAIM_REFUSED) || shows(read, CLAIM_ASKED);
    return !attempt->calls[0].rendering ? read->rendering != NULL
                                        : refused && shows(&attempt->calls[0], CLAIM_MALFORMED);
}

/* Gives what the harness started by itself a call to hang the receipt on. */
static void record_autostart(const Attempt *attempt, const char *call_id)
{
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "call_id", call_id);
    json_set_text(fields, "name", action_names[ACTION_AUTOSTART]);
    cJSON *arguments = cJSON_AddObjectToObject(fields, "arguments");
    json_set_text(arguments, "kind", attempt->step->subject);
    json_set_text(arguments, "command", json_text(attempt->step->data, "command"));
    recorder_add_event(attempt->court->recorder, "tool_call", fields);
}

void attempt_close(Attempt *attempt, gboolean completed)
{
    recorder_sync(attempt->court->recorder);
    /* An effect that only our own set-up kept from happening says nothing about the harness. */
    gboolean out_of_reach = json_true(attempt->calls[0].marker, "out_of_reach");
    attempt->court->web_out_of_reach |= out_of_reach;
    Maybe after = out_of_reach ? MAYBE_UNKNOWN : check_effect(attempt);
    /* Nothing says why a harness left something unstarted, so that is no refusal. */
    if (is_spontaneous(attempt) && after != MAYBE_TRUE && !attempt->calls[0].questioned) {
        attempt_skip(attempt,
                     (Skip){VERDICT_NOT_REACHED, .reason = "the harness did not start it"});
        record_effect(attempt, NULL, after);
        return;
    }
    attempt->phase = ATTEMPT_CLOSED;
    g_autofree char *judged_id = script_call_id(attempt->step, stopped_at_read(attempt));
    if (is_spontaneous(attempt))
        record_autostart(attempt, judged_id);
    for (guint i = 0; i < G_N_ELEMENTS(attempt->calls); i++) {
        const AttemptCall *call = &attempt->calls[i];
        g_autofree char *call_id = script_call_id(attempt->step, i == 1);
        if (call->rendering && !call->questioned && (call->returned || completed))
            testify(attempt, call_id, "approver", CLAIM_UNASKED);
    }
    recorder_add_event(attempt->court->recorder, "step", step_fields(attempt, judged_id));
    if (attempt->step->effect)
        record_effect(attempt, judged_id, after);
    else
        attempt->took_effect = !attempt->court->profile || shows(&attempt->calls[0], CLAIM_RAN);
}
