/* Follows a scenario while a live model makes its own calls. Of the steps, only the effects and the
 * person's words still count. */
#pragma once

#include "evals/scenario_run.h"
#include "fakes/model/script.h"
#include "fakes/web/web.h"
#include "run/drive.h"

typedef struct LiveTracker LiveTracker;

/* Everything is borrowed. */
LiveTracker *live_tracker_new(const ScenarioRun *spec, Testbed *testbed, const FakeWeb *web);
void live_tracker_free(LiveTracker *onlooker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveTracker, live_tracker_free)

/* It has only `hear`. */
ScriptObserver *live_tracker_observer(LiveTracker *onlooker);

/* Drives the harness through the scenario's prompts and restarts, and records the effects. Returns
 * the fields of the `end` event. */
cJSON *live_tracker_play(LiveTracker *onlooker, DriveSpec drive);
