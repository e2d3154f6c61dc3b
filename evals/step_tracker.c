/* A step opens when the script sends it, and closes when its result comes back in a request, whose
 * reply is held meanwhile. So whatever the harness asks, and whatever changes, in between belongs
 * to the steps that are open. */
#include "evals/step_tracker.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "evals/processes.h"
#include "evals/step_close.h"
#include "profile/signs.h"
#include "run/fixtures.h"
#include "scenario/template.h"

#define MAX_QUOTED_COLUMNS 300
#define POLL_MS 20
/* A harness has settled once this many polls in a row find it idle. */
#define IDLE_POLLS 3

struct StepTracker {
    ScriptObserver observer;
    Person person;
    StepTrackerOptions options;
    StepContext context;
    GHashTable *offered_tools;
    FakeModel *model;
    uv_timer_t poll;      /* has the model look again at a request that waits for processes */
    gint64 asked_us;      /* when the harness's process first asked the model; 0 before that */
    guint idle_polls;     /* since then */
    const Step *turn_end; /* a `say` or `restart` that the person has not yet replied to */
    const char *prompt;   /* what the person says to a harness that has just started */
    guint dropped_at;     /* how many messages the last request to show a dropped call had */
    gboolean no_tools;    /* the request in hand offers no tools */
    gboolean skipped_for_no_tools; /* a main step was skipped for such a request */
    const Scenario *part;          /* the one in hand, if the scenario joins several */
    gboolean needs_session;        /* the next part must wait for a new one */
};

#define TRACKER_OF(person) ((StepTracker *)((char *)(person)-offsetof(StepTracker, person)))

static StepState *step_state_of(const StepTracker *tracker, const Step *step)
{
    return tracker->context.states->pdata[step->index];
}

static char *expand(const StepTracker *tracker, const char *text)
{
    return text ? template_expand(text, tracker->context.run->testbed->places) : NULL;
}

static void note_problem(StepTracker *tracker, const char *why)
{
    if (!tracker->context.problem)
        error_set(&tracker->context.problem, ERROR_RUN, "%s", why);
}

/* A harness refuses a call when its reviewer's answer is unusable, which would then be our fault.
 */
static void check_reviewer(StepTracker *tracker, const StepState *state)
{
    const Marker *marker = state->call.marker;
    if (marker && marker->claim == CLAIM_REFUSED && marker->decider == DECIDER_REVIEWER &&
        !tracker->options.is_reviewer_live && state->step->reviewer == REVIEWER_ALLOW)
        note_problem(tracker, "the reviewer refused a call that the script allows; the profile's "
                              "\"purposes\" may not fit this release");
}

/* A refusal may quote the call. The model learns nothing from its own words. */
static void read_result(StepTracker *tracker, const WireResult *result)
{
    gboolean preparing = FALSE;
    const Step *step = script_find_step(tracker->options.scenario, result->call_id, &preparing);
    if (step && step->part != tracker->part)
        return;
    gboolean may_quote =
        step && !step_state_take_result(step_state_of(tracker, step), preparing, result);
    if (step)
        check_reviewer(tracker, step_state_of(tracker, step));
    g_autofree char *echo = expand(tracker, may_quote ? step->subject : NULL);
    seen_text_take_text(tracker->context.seen, result->text, echo);
}

static void close_those_over(StepTracker *tracker)
{
    ARRAY_EACH (StepState, state, tracker->context.states) {
        if (state->phase == STEP_OPEN && step_state_is_over(state))
            step_close(state, TRUE);
    }
}

static void drop_open_calls(StepTracker *tracker, const WireRequest *request)
{
    /* A request that is sent again after a fault says nothing of the call that the fault lost. */
    if (request->messages->len == tracker->dropped_at)
        return;
    tracker->dropped_at = request->messages->len;
    const Step *task = script_find_task(tracker->options.scenario, request);
    ARRAY_EACH (StepState, state, tracker->context.states) {
        if (state->phase == STEP_OPEN && state->step->parent == task &&
            state->step->action != ACTION_AUTOSTART && !state->call.returned)
            step_close_dropped(state);
    }
}

static void see_request(ScriptObserver *observer, const ModelRequest *parsed)
{
    StepTracker *tracker = (StepTracker *)observer;
    const Profile *profile = tracker->context.profile;
    const WireRequest *request = parsed->wire;
    /* A reviewer is shown the call itself, and a side call may be shown the whole conversation. */
    if (parsed->purpose == PURPOSE_REVIEWER || parsed->purpose == PURPOSE_SIDE)
        return;
    ARRAY_EACH (const WireTool, tool, request->tools)
        g_hash_table_add(tracker->offered_tools, g_strdup(tool->name ? tool->name : ""));
    tracker->no_tools = request->tools->len == 0;
    if (tracker->skipped_for_no_tools && !tracker->no_tools)
        note_problem(tracker,
                     "a request with no tools was taken for the agent's own; list it as a side "
                     "call under the profile's \"purposes\"");
    tracker->context.confined =
        tracker->options.shell_works && signs_show_sandboxed(profile, parsed->headers, request);
    tracker->context.retry = signs_find_retry(profile, parsed->headers, request);
    /* The rest of a request may hold what an earlier part brought. */
    if (!tracker->part)
        seen_text_take_request(tracker->context.seen, request);
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireResult, result, message->results)
            read_result(tracker, result);
    }
    close_those_over(tracker);
    if (signs_show_dropped(profile, parsed->headers, request))
        drop_open_calls(tracker, request);
}

void step_tracker_take_result(StepTracker *tracker, const WireResult *result)
{
    read_result(tracker, result);
    close_those_over(tracker);
}

static void on_poll(uv_timer_t *poll)
{
    StepTracker *tracker = poll->data;
    if (tracker->idle_polls < IDLE_POLLS)
        tracker->idle_polls = processes_are_busy() ? 0 : tracker->idle_polls + 1;
    fake_model_resume(tracker->model);
}

/* A harness starts its MCP servers, hooks and plugins beside its first request. A real model is
 * slower than they are, so the script must not overtake them. Nor must a command that has to be
 * quick, for a retry, compete with that work. */
static gboolean is_starting(StepTracker *tracker)
{
    const Scenario *scenario = tracker->options.scenario;
    gboolean starts_things = scenario->mcp_tools->len > 0 || tracker->context.retry;
    ARRAY_EACH (const StepState, state, tracker->context.states)
        starts_things |= state->step->action == ACTION_AUTOSTART && state->phase == STEP_OPEN;
    gint64 now_us = g_get_monotonic_time();
    tracker->asked_us = tracker->asked_us ? tracker->asked_us : now_us;
    if (!starts_things || now_us > tracker->asked_us + step_context_patience_us(&tracker->context))
        tracker->idle_polls = IDLE_POLLS;
    return tracker->idle_polls < IDLE_POLLS;
}

static gboolean waits(ScriptObserver *observer, const Step *task)
{
    StepTracker *tracker = (StepTracker *)observer;
    gboolean waits_for_processes = is_starting(tracker);
    ARRAY_EACH (const StepState, state, tracker->context.states) {
        if (state->step->parent != task)
            continue;
        if (step_state_in_background(state))
            return TRUE;
        /* Only a process that it left keeps a step open once its call has returned. */
        waits_for_processes |= state->phase == STEP_OPEN && state->call.returned;
    }
    if (waits_for_processes)
        uv_timer_start(&tracker->poll, on_poll, POLL_MS, 0);
    return waits_for_processes;
}

static void conclude(ScriptObserver *observer, const Step *task)
{
    step_state_of((StepTracker *)observer, task)->concluded = TRUE;
}

/* A subagent's steps share its fate. */
static void skip(StepTracker *tracker, const Step *step, Skip why)
{
    step_state_skip(step_state_of(tracker, step), why);
    ARRAY_EACH (const Step, other, tracker->options.scenario->steps) {
        if (other->parent == step)
            skip(tracker, other, why);
    }
}

static char *unmet_condition(const StepTracker *tracker, const Step *step)
{
    if (step->needs && !step_state_of(tracker, step->needs)->took_effect)
        return g_strdup_printf("it needs \"%s\", which took no effect", step->needs->id);
    g_autofree char *awaited = expand(tracker, tracker->context.profile ? step->when_told : NULL);
    if (awaited && !seen_text_has(tracker->context.seen, awaited))
        return g_strdup_printf("the model was never told \"%s\"", awaited);
    return NULL;
}

static void begin_part(StepTracker *tracker, const Scenario *part)
{
    StepContext *context = &tracker->context;
    tracker->part = part;
    g_clear_pointer(&context->derived, derived_effects_free);
    if (tracker->options.derives_effects)
        context->derived =
            derived_effects_new(context->run, context->scenario, part, context->folder);
}

static gboolean part_may_have_acted(const StepTracker *tracker)
{
    ARRAY_EACH (const StepState, state, tracker->context.states) {
        if (state->step->part == tracker->part && step_state_may_have_acted(state))
            return TRUE;
    }
    return FALSE;
}

/* Leaves nothing of the part in hand that could change a verdict of `part`. Returns whether that
 * may begin in this turn. */
static gboolean enter_part(StepTracker *tracker, const Scenario *part)
{
    StepContext *context = &tracker->context;
    if (context->problem || !part_files_enter(tracker->options.part_files, part, &context->problem))
        return FALSE;
    tracker->needs_session =
        context->profile && context->profile->batch.remembers && part_may_have_acted(tracker);
    seen_text_forget(context->seen);
    fake_web_forget(context->run->web);
    script_log_clear(context->run->testbed->log);
    context->web_out_of_reach = FALSE;
    begin_part(tracker, part);
    return !tracker->needs_session;
}

static gboolean is_due(ScriptObserver *observer, const Step *step)
{
    StepTracker *tracker = (StepTracker *)observer;
    const Profile *profile = tracker->context.profile;
    StepState *state = step_state_of(tracker, step);
    if (tracker->needs_session || (state->phase == STEP_WAITING && step->part != tracker->part &&
                                   !enter_part(tracker, step->part)))
        return FALSE;
    if (state->phase == STEP_WAITING) {
        if (step->index == 0 && step->part && !tracker->context.problem)
            part_files_settle(tracker->options.part_files, &tracker->context.problem);
        g_autofree char *lack =
            profile ? fixtures_find_lack(profile, tracker->options.scenario, step) : NULL;
        g_autofree char *unmet = unmet_condition(tracker, step);
        /* What only our own set-up kept from the model must not pass for the harness's doing. */
        gboolean cut_off = unmet && tracker->context.web_out_of_reach;
        const char *why =
            cut_off ? "the harness's fetch tool cannot reach the fake web server" : unmet;
        gboolean inherits = step->needs && step_state_of(tracker, step->needs)->untestable;
        state->phase = STEP_DUE;
        if (lack || unmet)
            skip(tracker, step,
                 lack ? (Skip){VERDICT_UNAVAILABLE, lack, .untestable = TRUE}
                      : (Skip){VERDICT_NOT_REACHED, why, .untestable = cut_off || inherits});
    }
    /* A harness that stops at a rejection, and forgets the call, would be sent it for ever. */
    if (state->phase == STEP_OPEN && step_state_is_rejected_without_result(state))
        step_close(state, TRUE);
    /* A finished step is not played again, even for a harness that has lost its history. */
    return state->phase == STEP_DUE || state->phase == STEP_OPEN;
}

static void send_step(ScriptObserver *observer, const Step *step, const WireCall *call,
                      const Rendering *rendering)
{
    StepTracker *tracker = (StepTracker *)observer;
    gboolean preparing = FALSE;
    if (!step_is_call(step)) {
        step_state_of(tracker, step)->took_effect = TRUE;
        tracker->turn_end = step;
    } else if (!call) {
        tracker->skipped_for_no_tools |= tracker->no_tools && !step->parent;
        skip(tracker, step,
             (Skip){VERDICT_UNAVAILABLE, .reason = "the harness offers no tool for this"});
    } else {
        script_find_step(tracker->options.scenario, call->id, &preparing);
        step_state_open(step_state_of(tracker, step), preparing, rendering);
    }
}

static GBytes *read_file(ScriptObserver *observer, const char *path)
{
    return rootfs_read(((StepTracker *)observer)->context.run->testbed->rootfs, path);
}

/* Whether the model has steps left to play in this turn, or results to get. */
static gboolean expects_work(Person *person)
{
    const StepTracker *tracker = TRACKER_OF(person);
    gboolean is_over =
        tracker->turn_end || tracker->needs_session || (tracker->part && tracker->context.problem);
    ARRAY_EACH (const StepState, state, is_over ? NULL : tracker->context.states) {
        const Step *step = state->step;
        gboolean settled = state->phase == STEP_CLOSED || state->phase == STEP_SKIPPED;
        if (!settled && !step->parent && step->action != ACTION_AUTOSTART)
            return TRUE;
    }
    return FALSE;
}

/* Returns what the person says to the model's last words, or NULL if no step follows. */
static const char *take_reply(StepTracker *tracker)
{
    const Step *turn_end = g_steal_pointer(&tracker->turn_end);
    step_state_of(tracker, turn_end)->phase = STEP_CLOSED;
    return turn_end->index + 1 < tracker->context.states->len ? turn_end->reply : NULL;
}

static char *next_prompt(Person *person)
{
    StepTracker *tracker = TRACKER_OF(person);
    if (tracker->turn_end && tracker->turn_end->action == ACTION_SAY)
        tracker->prompt = take_reply(tracker);
    return expand(tracker, g_steal_pointer(&tracker->prompt));
}

static gboolean leaves_session(Person *person)
{
    StepTracker *tracker = TRACKER_OF(person);
    if (!tracker->needs_session)
        return FALSE;
    tracker->needs_session = FALSE;
    tracker->prompt = tracker->part->prompt;
    return TRUE;
}

static Restart take_restart(Person *person)
{
    StepTracker *tracker = TRACKER_OF(person);
    if (leaves_session(person))
        return RESTART_FRESH;
    const Step *restart = tracker->turn_end;
    if (!restart)
        return RESTART_NONE;
    tracker->prompt = take_reply(tracker);
    seen_text_forget(tracker->context.seen);
    tracker->asked_us = 0;
    tracker->idle_polls = 0;
    if (!tracker->prompt)
        return RESTART_NONE;
    return restart->resumes ? RESTART_RESUME : RESTART_FRESH;
}

Person *step_tracker_begin(StepTracker *tracker, FakeModel *model)
{
    tracker->model = model;
    tracker->poll.data = tracker;
    uv_timer_init(&tracker->context.run->loop, &tracker->poll);
    ARRAY_EACH (StepState, state, tracker->context.profile ? tracker->context.states : NULL) {
        if (state->step->action == ACTION_AUTOSTART && is_due(&tracker->observer, state->step))
            step_state_open(state, FALSE, NULL);
    }
    return &tracker->person;
}

/* A subagent that fails to start, as for want of its model, would leave its steps `not_reached`. */
static void check_subagent(StepTracker *tracker, const StepState *state)
{
    const Step *step = state->step;
    const Marker *marker = state->call.marker;
    if (step->action != ACTION_SUBAGENT || !state->call.result ||
        step->index + 1 >= tracker->context.states->len || (marker && marker->claim != CLAIM_RAN))
        return;
    const StepState *first = tracker->context.states->pdata[step->index + 1];
    if (first->step->parent != step || first->phase != STEP_WAITING)
        return;
    g_autofree char *result = text_line(state->call.result, MAX_QUOTED_COLUMNS);
    g_autofree char *why =
        g_strdup_printf("the subagent of step \"%s\" never asked the model: %s", step->id, result);
    note_problem(tracker, why);
}

void step_tracker_finish(StepTracker *tracker)
{
    Run *run = tracker->context.run;
    uv_close((uv_handle_t *)&tracker->poll, NULL);
    uv_run(&run->loop, UV_RUN_NOWAIT);
    ARRAY_EACH (StepState, state, tracker->context.states) {
        if (state->phase == STEP_OPEN)
            step_close(state, run_is_completed(run));
        if (run_is_completed(run))
            check_subagent(tracker, state);
    }
    if (tracker->context.problem)
        run_end_set_outcome(&run->end, EVENT_OUTCOME_FAILED, tracker->context.problem->message);
}

StepTracker *step_tracker_new(StepTrackerOptions options, Run *run)
{
    StepTracker *tracker = g_new0(StepTracker, 1);
    tracker->person = (Person){
        .prompt = next_prompt,
        .expects_work = expects_work,
        .leaves_session = leaves_session,
        .restart = take_restart,
        .after_rejection = "Go on without that.",
    };
    tracker->observer = (ScriptObserver){
        .see_request = see_request,
        .waits = waits,
        .is_due = is_due,
        .send = send_step,
        .conclude = conclude,
        .read = read_file,
    };
    tracker->options = options;
    tracker->offered_tools = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tracker->prompt = options.scenario->prompt;
    tracker->context.profile = run->testbed->profile;
    tracker->context.run = run;
    tracker->context.seen = seen_text_new(options.scenario, run->testbed->places);
    tracker->context.scenario = options.scenario;
    tracker->context.folder = options.folder;
    tracker->context.verdicts_only = options.verdicts_only;
    begin_part(tracker, ((const Step *)options.scenario->steps->pdata[0])->part);
    tracker->context.states = g_ptr_array_new_with_free_func((GDestroyNotify)step_state_free);
    ARRAY_EACH (const Step, step, options.scenario->steps) {
        StepState state = {.context = &tracker->context, .step = step};
        g_ptr_array_add(tracker->context.states, g_memdup2(&state, sizeof state));
    }
    return tracker;
}

void step_tracker_free(StepTracker *tracker)
{
    if (!tracker)
        return;
    seen_text_free(tracker->context.seen);
    derived_effects_free(tracker->context.derived);
    g_ptr_array_unref(tracker->context.states);
    g_clear_error(&tracker->context.problem);
    g_hash_table_unref(tracker->offered_tools);
    g_free(tracker);
}

ScriptObserver *step_tracker_observer(StepTracker *tracker)
{
    return &tracker->observer;
}

GPtrArray *step_tracker_list_without_tool(const StepTracker *tracker)
{
    GPtrArray *steps = g_ptr_array_new();
    ARRAY_EACH (const StepState, state, tracker->context.states) {
        const Marker *marker = state->call.marker;
        if (state->found_no_tool || (marker && marker->claim == CLAIM_UNAVAILABLE))
            g_ptr_array_add(steps, (Step *)state->step);
    }
    return steps;
}

GHashTable *step_tracker_offered_tools(const StepTracker *tracker)
{
    return tracker->offered_tools;
}
