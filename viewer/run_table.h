/* The table of runs, as `ls` and the Runs view both print it. */
#pragma once

#include "trace/index.h"

typedef enum {
    RUN_COLUMN_TIME,
    RUN_COLUMN_HARNESS,
    RUN_COLUMN_TURNS,
    RUN_COLUMN_TOKENS,
    RUN_COLUMN_ASKED,
    RUN_COLUMN_DENIED,
    RUN_COLUMN_MEMORY_WRITES,
    RUN_COLUMN_PROMPT,
} RunColumn;

#define RUN_COLUMNS (RUN_COLUMN_PROMPT + 1)

const char *run_table_heading(RunColumn column);
/* The largest and the newest come first, and words go by the alphabet. */
int run_table_compare(const IndexTrace *left, const IndexTrace *right, RunColumn column);
/* Safe text for a run, or the heading for NULL. */
char *run_table_line(const IndexTrace *run);
