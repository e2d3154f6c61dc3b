/* The table of runs, as `ls` and the Runs view both print it. */
#pragma once

#include "base/json.h"

typedef struct {
    const char *key; /* of an entry of index_list */
    const char *heading;
    int width; /* negative to align left */
} RunColumn;

/* Ends with a NULL key. */
extern const RunColumn run_columns[];

/* Safe text for an entry of index_list, or the heading for NULL. */
char *run_table_line(const cJSON *run);
