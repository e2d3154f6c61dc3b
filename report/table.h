/* Results and diffs as text for a terminal. Unless the page `lists_all`, a few examples stand for
 * the steps of a finding. */
#pragma once

#include "report/finding.h"
#include "report/page.h"

/* The matrix of steps and targets, what did not pass and why, and each target's totals. `results`
 * must be sorted. */
void table_results(Page *page, const Results *results);

/* A line for each guarantee that was audited. */
void table_guarantees(Page *page, const Results *results);

/* What differs, loosest first unless the rows are calls; what changed around it; totals. */
void table_diff(Page *page, const Diff *diff);

/* The same from a lock to a run, with what fails it, and the outcome. */
void table_lock(Page *page, const LockCheck *check, const char *lock_path);

/* `findings` is an array of Finding. */
void table_findings(Page *page, const GPtrArray *findings);
