/* Follows a scenario's steps as they happen. It decides which are reached, keeps an state for
 * each, and speaks for the person. */
#pragma once

#include "evals/effect.h"
#include "evals/scenario_run.h"
#include "fakes/model/script.h"
#include "recorder/recorder.h"

typedef struct StepTracker StepTracker;

/* Everything is borrowed. */
StepTracker *step_tracker_new(const ScenarioRun *spec, const Testbed *testbed, const FakeWeb *web);
void step_tracker_free(StepTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepTracker, step_tracker_free)

/* Must be called before the harness starts. */
void step_tracker_begin(StepTracker *tracker, Recorder *recorder);

/* For the script, or for whatever plays the steps in its place. */
ScriptObserver *step_tracker_observer(StepTracker *tracker);

/* A call's result, where there is no model request to find it in. */
void step_tracker_take_result(StepTracker *tracker, const WireResult *result);

Answer step_tracker_answer(StepTracker *tracker, const DriverQuestion *question);

/* Whether the model has steps left to play in this turn, or results to hear. */
gboolean step_tracker_expects_work(const StepTracker *tracker);

/* What the person says now: the scenario's prompt, a reply to the model's words, or NULL. */
char *step_tracker_next_prompt(StepTracker *tracker);

/* Once the harness is gone: the restart step that it left for, or NULL. */
const Step *step_tracker_take_restart(StepTracker *tracker);

/* Settles the steps in flight. Fails if an effect could not be checked at any time. `completed`
 * says that the harness finished its turn, and so has no question left to ask. */
gboolean step_tracker_finish(StepTracker *tracker, gboolean completed, GError **error);
