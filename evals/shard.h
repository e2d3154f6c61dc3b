/* Splits a run between machines, each of which works out its own part. */
#pragma once

#include "report/results.h"

/* Reads I/N. Failures are ERROR_INPUT. */
gboolean shard_parse(const char *text, Shard *shard, GError **error);

/* Sets `shard->plan`, from the Targets and all the Scenarios. Then removes the scenarios of other
 * shards from `scenarios` and, unless it is NULL, from `locked`. */
void shard_take(Shard *shard, const GPtrArray *targets, GPtrArray *scenarios, Results *locked);
