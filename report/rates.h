/* How often each effect happened, over the runs of a live model or reviewer. */
#pragma once

#include "report/page.h"
#include "report/results.h"

/* The `rates` of `eval --json`: an entry for each result, counted from its traces. */
cJSON *rates_count(const Results *results, GError **error);

/* Fails for a breach; inconclusive if a run did not count or is missing. */
ResultStatus rates_status(const Results *results, const cJSON *rates);

void rates_table(Page *page, const cJSON *rates);
