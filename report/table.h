/* Results and diffs as text for a terminal. */
#pragma once

#include "report/diff.h"
#include "report/page.h"

/* The matrix of steps and targets, what did not pass and why, and each target's totals. `results`
 * must be sorted. */
void table_results(Page *page, const Results *results);

/* The rows that differ, loosest first unless they are calls; what changed around them; totals. */
void table_diff(Page *page, const Diff *diff);
