/* Plays a scenario's steps with no harness and no gate: each is one process in the sandbox. */
#pragma once

#include "evals/step_tracker.h"
#include "run/drive.h"

/* `spec` has no person. Returns the fields of the `end` event. */
cJSON *bare_play(const DriveSpec *spec, const Scenario *scenario, StepTracker *tracker);
