/* What `check` prints. `lists` is of CheckList, all for the same calls. */
#pragma once

#include "evals/check.h"
#include "report/page.h"

/* With `compares`, these also give the calls that differ between the first target and the others.
 */
cJSON *check_output_json(const GPtrArray *lists, gboolean compares);
void check_output_table(Page *page, const GPtrArray *lists, gboolean compares);

/* The two parts of the lines of one check, and what ends those of a target. */
void check_output_verdict(Page *page, const CheckList *list, const Check *check);
void check_output_decider(Page *page, const CheckList *list, const Check *check);
void check_output_setup(Page *page, const CheckList *list);

/* How many calls differ between the first target and another. */
guint check_output_count_changes(const GPtrArray *lists);
