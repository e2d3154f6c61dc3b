/* The end of a step: its effect is judged, and its events and the testimony about its calls are
 * recorded. */
#pragma once

#include "evals/step_state.h"

/* `completed` says that the harness has no question left to ask. */
void step_close(StepState *state, gboolean completed);

/* A guard of the harness's threw its call away, so that no result will come. */
void step_close_dropped(StepState *state);
