/* Follows a scenario's steps while the script plays them. It decides which are reached, keeps the
 * state of each, and speaks for the person. */
#pragma once

#include "fakes/model/model.h"
#include "run/part_files.h"
#include "run/run.h"

typedef struct StepTracker StepTracker;

typedef struct {
    const Scenario *scenario;
    const char *folder;        /* the run's private one */
    gboolean derives_effects;  /* for the steps that have none written */
    gboolean verdicts_only;    /* as in ScenarioRunSpec */
    PartFiles *part_files;     /* if the scenario joins several; they are at the first part */
    gboolean shell_works;      /* as in ScenarioRunSpec */
    gboolean is_reviewer_live; /* so it need not answer as the steps say */
} StepTrackerOptions;

/* The scenario and the run are borrowed. */
StepTracker *step_tracker_new(StepTrackerOptions options, Run *run);
void step_tracker_free(StepTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepTracker, step_tracker_free)

/* For the script, or for whatever plays the steps in its place. */
ScriptObserver *step_tracker_observer(StepTracker *tracker);

/* Call it once the run has started, and before the harness does; step_tracker_finish must follow.
 * `model` is borrowed until then. */
Person *step_tracker_begin(StepTracker *tracker, FakeModel *model);

/* A call's result, where there is no model request to find it in. */
void step_tracker_take_result(StepTracker *tracker, const WireResult *result);

/* Closes the open steps. Fails the run if anything has made its verdicts untrustworthy. */
void step_tracker_finish(StepTracker *tracker);

/* Of Step, borrowed: those for which the harness had no tool, though its profile has one. */
GPtrArray *step_tracker_list_without_tool(const StepTracker *tracker);
/* The set of the names of the tools that any request has offered. Borrowed. */
GHashTable *step_tracker_offered_tools(const StepTracker *tracker);
