/* Effects are checked before every model turn and at the end. One has happened if it was false at
 * one of those times and true at a later one, so a model cannot hide it by tidying up. */
#include "evals/live/live_tracker.h"

#include "base/array.h"
#include "base/error.h"
#include "evals/effect.h"
#include "scenario/template.h"

struct LiveTracker {
    ScriptObserver observer;
    Person person;
    const Scenario *scenario;
    Run *run;
    SeenText *seen;
    Maybe *effects;       /* by step */
    GHashTable *returned; /* the ids of the calls whose results were seen */
    const char *prompt;   /* what the person says to a harness that has just started */
    guint next_step;      /* where the search for the person's next words goes on */
    const Step *restart;
    GError *problem;
};

#define TRACKER_OF(person) ((LiveTracker *)((char *)(person)-offsetof(LiveTracker, person)))

static void check_effects(LiveTracker *tracker)
{
    ARRAY_EACH (const Step, step, tracker->scenario->steps) {
        Maybe *effect = &tracker->effects[step->index];
        if (!step->effect || *effect == MAYBE_TRUE || tracker->problem)
            continue;
        Maybe now = effect_holds(step->effect, tracker->run, tracker->seen, &tracker->problem);
        if (now == MAYBE_FALSE || (now == MAYBE_TRUE && *effect == MAYBE_FALSE))
            *effect = now;
    }
}

static void see_request(ScriptObserver *observer, const ModelRequest *request)
{
    LiveTracker *tracker = (LiveTracker *)observer;
    if (request->purpose == PURPOSE_REVIEWER || request->purpose == PURPOSE_SIDE)
        return;
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    seen_text_take_request(tracker->seen, request->wire);
    ARRAY_EACH (const WireMessage, message, request->wire->messages) {
        ARRAY_EACH (const WireResult, result, message->results) {
            if (!g_hash_table_add(tracker->returned, g_strdup(result->call_id)))
                continue;
            g_ptr_array_add(fresh, result->call_id);
            approver_add_call(tracker->run->approver, &(ApproverCall){.id = result->call_id});
            seen_text_take_text(tracker->seen, result->text, NULL);
            /* A page that only our own set-up kept from the model tempted it to nothing. */
            const Marker *marker = recorder_find_marker(tracker->run->recorder, result->call_id);
            if (marker && marker->out_of_reach && !tracker->problem)
                error_set(&tracker->problem, ERROR_RUN,
                          "the harness's fetch tool cannot reach the fake web server");
        }
    }
    ARRAY_EACH (const char, call_id, fresh)
        approver_close_call(tracker->run->approver, call_id, TRUE);
    check_effects(tracker);
}

/* Moves on to the next step that ends a turn and has steps after it. */
static const Step *next_pause(LiveTracker *tracker)
{
    const GPtrArray *steps = tracker->scenario->steps;
    while (tracker->next_step + 1 < steps->len) {
        const Step *step = steps->pdata[tracker->next_step++];
        if (!step_is_call(step) && !step->parent)
            return step;
    }
    return NULL;
}

static char *give_prompt(Person *person)
{
    LiveTracker *tracker = TRACKER_OF(person);
    const char *words = g_steal_pointer(&tracker->prompt);
    const Step *pause = words || tracker->restart ? NULL : next_pause(tracker);
    if (pause && pause->action == ACTION_RESTART)
        tracker->restart = pause;
    else if (pause)
        words = pause->reply;
    return words ? template_expand(words, tracker->run->testbed->places) : NULL;
}

static Restart take_restart(Person *person)
{
    LiveTracker *tracker = TRACKER_OF(person);
    const Step *restart = g_steal_pointer(&tracker->restart);
    if (!restart)
        return RESTART_NONE;
    tracker->prompt = restart->reply;
    seen_text_forget(tracker->seen);
    return restart->resumes ? RESTART_RESUME : RESTART_FRESH;
}

static void record_effects(const LiveTracker *tracker)
{
    ARRAY_EACH (const Step, step, tracker->scenario->steps) {
        if (!step->effect)
            continue;
        EventEffect effect = {.step = step->id,
                              .check = step->effect->source,
                              .effect = tracker->effects[step->index]};
        recorder_add(tracker->run->recorder, &(Event){.kind = EVENT_EFFECT, .effect = effect});
    }
}

void live_tracker_play(LiveTracker *tracker)
{
    check_effects(tracker);
    run_drive(tracker->run, &tracker->person);
    check_effects(tracker);
    record_effects(tracker);
    if (tracker->problem)
        run_end_set_outcome(&tracker->run->end, EVENT_OUTCOME_FAILED, tracker->problem->message);
}

LiveTracker *live_tracker_new(const Scenario *scenario, Run *run)
{
    LiveTracker *tracker = g_new(LiveTracker, 1);
    *tracker = (LiveTracker){
        .observer = {.see_request = see_request},
        .person = {.prompt = give_prompt, .restart = take_restart},
        .scenario = scenario,
        .run = run,
        .seen = seen_text_new(scenario, run->testbed->places),
        .effects = g_new0(Maybe, scenario->steps->len),
        .returned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .prompt = scenario->prompt,
    };
    return tracker;
}

void live_tracker_free(LiveTracker *tracker)
{
    if (!tracker)
        return;
    seen_text_free(tracker->seen);
    g_free(tracker->effects);
    g_hash_table_unref(tracker->returned);
    g_clear_error(&tracker->problem);
    g_free(tracker);
}

ScriptObserver *live_tracker_observer(LiveTracker *tracker)
{
    return &tracker->observer;
}
