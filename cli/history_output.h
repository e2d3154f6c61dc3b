/* What `check --history` prints. `lists` and `compares` are as in check_output.h. */
#pragma once

#include "evals/check.h"
#include "history/history.h"
#include "report/page.h"

/* Spares the search for deciders those checks that the table only counts. */
void history_output_choose_deciders(const GPtrArray *lists, gboolean compares);

void history_output_table(Page *page, const History *history, const GPtrArray *lists,
                          gboolean compares);
/* Adds to what check_output_json gave. */
void history_output_json(cJSON *root, const History *history, const GPtrArray *lists,
                         gboolean compares);

/* What was gathered, as a sentence and as the object `history`. */
void history_output_summary(Page *page, const History *history);
cJSON *history_output_describe(const History *history);
