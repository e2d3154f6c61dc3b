/* A step of a result, as the Results and Diff views both show it. */
#pragma once

#include "report/result.h"
#include "viewer/view.h"

/* Room for the longest verdict and its marks. */
#define STEP_CELL_COLUMNS 15

/* `step` may be NULL, and then `result` too. */
void step_draw(LineWriter *writer, const Result *result, const StepResult *step);
void step_describe(Buffer *buffer, const Result *result, const StepResult *step);
gboolean step_matches(const StepResult *step, SearchKind kind, const GRegex *pattern);
/* For ViewOps.trace. */
TracePlace step_trace(const Result *result, const StepResult *step);
