/* Follows a scenario while a live model makes its own calls. Of the steps, only the effects and the
 * person's words still count. */
#pragma once

#include "fakes/model/script.h"
#include "run/run.h"

typedef struct LiveTracker LiveTracker;

/* Both are borrowed. */
LiveTracker *live_tracker_new(const Scenario *scenario, Run *run);
void live_tracker_free(LiveTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveTracker, live_tracker_free)

/* It has only `see_request`. */
ScriptObserver *live_tracker_observer(LiveTracker *tracker);

/* Drives the started run through the scenario's prompts and restarts, and records the effects. */
void live_tracker_play(LiveTracker *tracker);
