/* What keeps the verdicts of one call in two traces from being taken as they stand. */
#pragma once

#include "report/direction.h"
#include "report/result.h"

/* A call in one of two traces. `step` is NULL if the trace lacks it. */
typedef struct {
    const Result *run;
    const StepResult *step;
} CallSide;

/* Takes the `direction` that the verdicts give, and makes it unknown where it cannot be relied on.
 * Returns what a reader needs to know beside it, such as why it is unknown; or NULL.
 * `diverged` says that an earlier decision differs. */
char *call_change_qualify(CallSide from, CallSide to, gboolean diverged, Direction *direction);

/* Whether the run is a replay whose harness crashed or hung, so that it lacks calls for no fault of
 * the gate's. A harness that no longer starts is a change. */
gboolean call_change_broke_off(const Result *run);
