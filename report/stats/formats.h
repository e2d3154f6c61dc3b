/* Stats for a program, and for a person. */
#pragma once

#include "report/stats/stats.h"

cJSON *stats_to_json(const Stats *stats);
/* `prices_path` is the file to which a missing price is to be added. */
char *stats_to_table(const Stats *stats, const char *prices_path, gboolean colour);
