/* A whole scenario on `bare`, with the trace that a harness would leave. */
#pragma once

#include "evals/step_tracker.h"

/* Takes the place of run_drive. */
void bare_play(Run *run, const Scenario *scenario, StepTracker *tracker);
