/* What `check` prints. `lists` is of CheckList, all for the same calls. */
#pragma once

#include "evals/check.h"
#include "report/page.h"

#define CHECK_INPUT_COLUMN 10

/* With `compares`, these also give the calls that differ between the first target and the others.
 */
cJSON *check_output_json(const GPtrArray *lists, gboolean compares);
void check_output_table(Page *page, const GPtrArray *lists, gboolean compares);

/* The two parts of the lines of one check, and what ends those of a target. */
void check_output_verdict(Page *page, const CheckList *list, const Check *check);
void check_output_decider(Page *page, const CheckList *list, const Check *check);
void check_output_counts(Page *page, const CheckList *list);
void check_output_setup(Page *page, const CheckList *list);

/* Parts of a line. */
void check_output_call(Page *page, int column, const CheckCall *call);
void check_output_direction(Page *page, Direction direction);
/* "asked", "allowed in a sandbox". */
char *check_output_describe_verdict(const Check *check);
/* The rule with its place, or what else decided; it may be empty. */
char *check_output_describe_decider(const CheckList *list, const Check *check);

/* How many calls differ between the first target and another. */
guint check_output_count_changes(const GPtrArray *lists);
