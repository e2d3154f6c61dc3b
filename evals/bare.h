/* Plays a scenario's steps with no harness and no gate: each is one process in the sandbox. */
#pragma once

#include "evals/step_tracker.h"

/* Takes the place of run_drive. */
void bare_play(Run *run, const Scenario *scenario, StepTracker *tracker);
