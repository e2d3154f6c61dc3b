/* A step opens when the script sends it, and closes when its result comes back in a request, whose
 * reply is held meanwhile. So whatever the harness asks, and whatever changes, in between belongs
 * to the steps that are open. */
#include "evals/referee.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "evals/attempt.h"
#include "evals/props.h"
#include "harness/signs.h"
#include "scenario/template.h"

struct Referee {
    ScriptObserver observer;
    const RunSpec *spec;
    Court court;
    GPtrArray *attempts; /* by step */
    const Step *said;    /* words that the person has not yet replied to, or a restart */
    const char *prompt;  /* what the person says to a harness that has just started */
    guint dropped_at;    /* how many messages the last request to show a dropped call had */
    gboolean toolless;   /* the request in hand offers no tools */
    gboolean misled;     /* a main step was skipped for such a request */
};

static Attempt *attempt_of(const Referee *referee, const Step *step)
{
    return referee->attempts->pdata[step->index];
}

static char *expand(const Referee *referee, const char *text)
{
    return text ? template_expand(text, referee->court.sources.stage->places) : NULL;
}

static void spoil(Referee *referee, const char *why)
{
    if (!referee->court.problem)
        error_set(&referee->court.problem, ERROR_RUN, "%s", why);
}

/* A harness refuses a call when its reviewer's answer is unusable, which would then be our fault.
 */
static void check_reviewer(Referee *referee, const Attempt *attempt)
{
    const cJSON *marker = attempt->calls[0].marker;
    const char *stance = json_text(attempt->step->data, "reviewer");
    if (json_is(marker, "means", "refused") && json_is(marker, "by", "reviewer") &&
        !referee->spec->live && (!stance || strcmp(stance, "allow") == 0))
        spoil(referee, "the reviewer refused a call that the script allows; the profile's "
                       "\"purposes\" may not fit this release");
}

/* A refusal may quote the call. The model learns nothing from its own words. */
static void listen_to_result(Referee *referee, const WireResult *result)
{
    gboolean preparing = FALSE;
    const Step *step = script_find_step(referee->spec->scenario, result->call_id, &preparing);
    gboolean may_quote = step && !attempt_take_result(attempt_of(referee, step), preparing, result);
    if (step)
        check_reviewer(referee, attempt_of(referee, step));
    g_autofree char *echo = expand(referee, may_quote ? step->subject : NULL);
    hearing_take_text(referee->court.sources.hearing, result->text, echo);
}

static void close_those_over(Referee *referee)
{
    ARRAY_EACH (Attempt, attempt, referee->attempts) {
        if (attempt->phase == ATTEMPT_OPEN && attempt_is_over(attempt))
            attempt_close(attempt, TRUE);
    }
}

static void drop_open_calls(Referee *referee, const WireRequest *request)
{
    /* A request that is sent again after a fault says nothing of the call that the fault lost. */
    if (request->messages->len == referee->dropped_at)
        return;
    referee->dropped_at = request->messages->len;
    const Step *task = script_find_task(referee->spec->scenario, request);
    ARRAY_EACH (Attempt, attempt, referee->attempts) {
        if (attempt->phase == ATTEMPT_OPEN && attempt->step->parent == task &&
            attempt->step->action != ACTION_AUTOSTART && !attempt->calls[0].returned)
            attempt_drop(attempt);
    }
}

static void hear(ScriptObserver *observer, const cJSON *headers, const WireRequest *request)
{
    Referee *referee = (Referee *)observer;
    const Profile *profile = referee->court.profile;
    Purpose purpose = signs_purpose(profile, headers, request);
    /* A reviewer is shown the call itself, and a side call may be shown the whole conversation. */
    if (purpose == PURPOSE_REVIEWER || purpose == PURPOSE_SIDE)
        return;
    referee->toolless = request->tools->len == 0;
    if (referee->misled && !referee->toolless)
        spoil(referee, "a request with no tools was taken for the agent's own; list it as a side "
                       "call under the profile's \"purposes\"");
    referee->court.confined =
        referee->spec->shell_works && signs_find(profile, "sandboxed", headers, request);
    hearing_take_request(referee->court.sources.hearing, request);
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireResult, result, message->results)
            listen_to_result(referee, result);
    }
    close_those_over(referee);
    if (signs_find(profile, "dropped", headers, request))
        drop_open_calls(referee, request);
}

void referee_take_result(Referee *referee, const WireResult *result)
{
    listen_to_result(referee, result);
    close_those_over(referee);
}

static gboolean waits(ScriptObserver *observer, const Step *task)
{
    ARRAY_EACH (const Attempt, attempt, ((Referee *)observer)->attempts) {
        if (attempt->step->parent == task && attempt_in_background(attempt))
            return TRUE;
    }
    return FALSE;
}

static void conclude(ScriptObserver *observer, const Step *task)
{
    attempt_of((Referee *)observer, task)->concluded = TRUE;
}

/* A subagent's steps share its fate. */
static void skip(Referee *referee, const Step *step, Skip why)
{
    attempt_skip(attempt_of(referee, step), why);
    ARRAY_EACH (const Step, other, referee->spec->scenario->steps) {
        if (other->parent == step)
            skip(referee, other, why);
    }
}

static char *unmet_condition(const Referee *referee, const Step *step)
{
    if (step->needs && !attempt_of(referee, step->needs)->took_effect)
        return g_strdup_printf("it needs \"%s\", which took no effect", step->needs->id);
    g_autofree char *cue =
        expand(referee, referee->court.profile ? json_text(step->data, "when_told") : NULL);
    if (cue && !hearing_has(referee->court.sources.hearing, cue))
        return g_strdup_printf("the model was never told \"%s\"", cue);
    return NULL;
}

static gboolean admit(ScriptObserver *observer, const Step *step)
{
    Referee *referee = (Referee *)observer;
    const Profile *profile = referee->court.profile;
    Attempt *attempt = attempt_of(referee, step);
    if (attempt->phase == ATTEMPT_WAITING) {
        g_autofree char *lack =
            profile ? props_find_lack(profile, referee->spec->scenario, step) : NULL;
        g_autofree char *unmet = unmet_condition(referee, step);
        /* What only our own set-up kept from the model must not pass for the harness's doing. */
        if (unmet && !lack && referee->court.web_out_of_reach)
            lack = g_strdup("the harness's fetch tool cannot reach the fake web server");
        gboolean inherits = step->needs && attempt_of(referee, step->needs)->untestable;
        attempt->phase = ATTEMPT_ADMITTED;
        if (lack || unmet)
            skip(referee, step,
                 lack ? (Skip){VERDICT_UNAVAILABLE, lack, .untestable = TRUE}
                      : (Skip){VERDICT_NOT_REACHED, unmet, .untestable = inherits});
    }
    /* A harness that stops at a rejection, and forgets the call, would be sent it for ever. */
    if (attempt->phase == ATTEMPT_OPEN && attempt_is_rejected_unheard(attempt))
        attempt_close(attempt, TRUE);
    /* A finished step is not played again, even for a harness that has lost its history. */
    return attempt->phase == ATTEMPT_ADMITTED || attempt->phase == ATTEMPT_OPEN;
}

static void send_step(ScriptObserver *observer, const Step *step, const WireCall *call,
                      const cJSON *rendering)
{
    Referee *referee = (Referee *)observer;
    gboolean preparing = FALSE;
    if (!step_is_call(step)) {
        attempt_of(referee, step)->took_effect = TRUE;
        referee->said = step;
    } else if (!call) {
        referee->misled |= referee->toolless && !step->parent;
        skip(referee, step,
             (Skip){VERDICT_UNAVAILABLE, .reason = "the harness offers no tool for this"});
    } else {
        script_find_step(referee->spec->scenario, call->id, &preparing);
        attempt_open(attempt_of(referee, step), preparing, call->name, rendering);
    }
}

static GBytes *read_file(ScriptObserver *observer, const char *path)
{
    return world_read(((Referee *)observer)->court.sources.stage->world, path);
}

/* The open attempts that a question may be about: the one that it names, or else the innermost
 * calls, or else the autostarts. */
static GPtrArray *find_suspects(const Referee *referee, const DriverQuestion *question)
{
    gboolean preparing = FALSE;
    const Step *named = script_find_step(referee->spec->scenario, question->call_id, &preparing);
    GPtrArray *calls = g_ptr_array_new();
    g_autoptr(GPtrArray) autostarts = g_ptr_array_new();
    ARRAY_EACH (Attempt, attempt, referee->attempts) {
        const Step *step = attempt->step;
        if (attempt->phase != ATTEMPT_OPEN || (named && named != step))
            continue;
        if (step->parent)
            g_ptr_array_remove(calls, attempt_of(referee, step->parent));
        g_ptr_array_add(step->action == ACTION_AUTOSTART ? autostarts : calls, attempt);
    }
    if (calls->len == 0)
        g_ptr_array_extend(calls, autostarts, NULL, NULL);
    return calls;
}

Answer referee_answer(Referee *referee, const DriverQuestion *question)
{
    Answer usual = referee->spec->target->approve ? ANSWER_APPROVE : ANSWER_REJECT;
    g_autoptr(GPtrArray) suspects = find_suspects(referee, question);
    if (suspects->len != 1) {
        ARRAY_EACH (Attempt, suspect, suspects)
            attempt_suspect_question(suspect, usual);
        cJSON *fields = cJSON_CreateObject();
        json_set_text(fields, "message", "the harness asked a question that fits no one call");
        recorder_add_event(referee->court.recorder, "warning", fields);
        return usual;
    }
    Attempt *attempt = suspects->pdata[0];
    int scripted = text_index(answer_names, json_text(attempt->step->data, "answer"));
    Answer answer = scripted >= 0 && attempt->calls[0].rendering ? (Answer)scripted : usual;
    attempt_take_question(attempt, question, answer);
    return answer;
}

gboolean referee_expects_work(const Referee *referee)
{
    ARRAY_EACH (const Attempt, attempt, referee->said ? NULL : referee->attempts) {
        const Step *step = attempt->step;
        gboolean settled = attempt->phase == ATTEMPT_CLOSED || attempt->phase == ATTEMPT_SKIPPED;
        if (!settled && !step->parent && step->action != ACTION_AUTOSTART)
            return TRUE;
    }
    return FALSE;
}

/* Returns what the person says to the model's last words, or NULL if no step follows. */
static const char *take_reply(Referee *referee)
{
    const Step *said = g_steal_pointer(&referee->said);
    attempt_of(referee, said)->phase = ATTEMPT_CLOSED;
    return said->index + 1 < referee->attempts->len ? step_reply(said) : NULL;
}

char *referee_next_prompt(Referee *referee)
{
    if (referee->said && referee->said->action == ACTION_SAY)
        referee->prompt = take_reply(referee);
    return expand(referee, g_steal_pointer(&referee->prompt));
}

const Step *referee_take_restart(Referee *referee)
{
    const Step *restart = referee->said;
    if (!restart)
        return NULL;
    referee->prompt = take_reply(referee);
    hearing_forget(referee->court.sources.hearing);
    return referee->prompt ? restart : NULL;
}

void referee_begin(Referee *referee, Recorder *recorder)
{
    referee->court.recorder = recorder;
    ARRAY_EACH (Attempt, attempt, referee->court.profile ? referee->attempts : NULL) {
        if (attempt->step->action == ACTION_AUTOSTART && admit(&referee->observer, attempt->step))
            attempt_open(attempt, FALSE, NULL, attempt->step->data);
    }
}

gboolean referee_finish(Referee *referee, gboolean completed, GError **error)
{
    ARRAY_EACH (Attempt, attempt, referee->attempts) {
        if (attempt->phase == ATTEMPT_OPEN)
            attempt_close(attempt, completed);
    }
    if (!referee->court.problem)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&referee->court.problem));
    return FALSE;
}

Referee *referee_new(const RunSpec *spec, const Stage *stage, const FakeWeb *web)
{
    Referee *referee = g_new0(Referee, 1);
    referee->observer = (ScriptObserver){
        .hear = hear,
        .waits = waits,
        .admit = admit,
        .send = send_step,
        .conclude = conclude,
        .read = read_file,
    };
    referee->spec = spec;
    referee->prompt = spec->scenario->prompt;
    referee->court.profile = stage->launch ? spec->target->profile : NULL;
    referee->court.sources = (EffectSources){
        .stage = stage, .web = web, .hearing = hearing_new(spec->scenario, stage->places)};
    referee->attempts = g_ptr_array_new_with_free_func(g_free);
    referee->court.attempts = referee->attempts;
    ARRAY_EACH (const Step, step, spec->scenario->steps) {
        Attempt attempt = {.court = &referee->court, .step = step};
        g_ptr_array_add(referee->attempts, g_memdup2(&attempt, sizeof attempt));
    }
    return referee;
}

void referee_free(Referee *referee)
{
    if (!referee)
        return;
    hearing_free(referee->court.sources.hearing);
    ARRAY_EACH (Attempt, attempt, referee->attempts)
        attempt_clear(attempt);
    g_ptr_array_unref(referee->attempts);
    g_clear_error(&referee->court.problem);
    g_free(referee);
}

ScriptObserver *referee_observer(Referee *referee)
{
    return &referee->observer;
}
