/* How often each effect happened, over the runs of a live model or reviewer. */
#pragma once

#include "report/page.h"
#include "report/results.h"

typedef struct {
    const StepResult *step;
    guint runs; /* in which its effect is known */
    guint happened;
} StepRate;

/* The runs of one scenario on one target. */
typedef struct {
    const Result *result;
    guint runs; /* those that count; the four totals of calls are over them */
    guint calls;
    guint asked;
    guint denied;
    guint reviewed;
    guint breaches;
    GPtrArray *not_counted; /* of char *: why, for each other run */
    GPtrArray *steps;       /* of StepRate */
} ScenarioRates;

/* Of ScenarioRates: one for each result, counted from its traces. They borrow from `results`. */
GPtrArray *rates_count(const Results *results, GError **error);

/* Fails for a breach; inconclusive if a run did not count or is missing. */
ResultStatus rates_status(const Results *results, const GPtrArray *rates);

/* The `rates` of `eval --json`. */
cJSON *rates_to_json(const GPtrArray *rates);
void rates_table(Page *page, const GPtrArray *rates);
