/* Reads counts of tokens into the one convention of WireUsage. Private to wire/. */
#pragma once

#include "wire/turn.h"

#define USAGE_MAX_PATHS 5

/* Where an API has each count. Hosts differ, so there may be several paths, of which the one with
 * the largest count stands. */
typedef struct {
    const char *input[USAGE_MAX_PATHS];
    const char *output[USAGE_MAX_PATHS];
    const char *cached[USAGE_MAX_PATHS];
    const char *cache_write[USAGE_MAX_PATHS];
    const char *cache_write_1h[USAGE_MAX_PATHS];
    const char *reasoning[USAGE_MAX_PATHS];
} UsagePaths;

/* Negative if there is none. No sum of counts overflows. */
gint64 usage_count(const cJSON *usage, const char *path);
/* The counts as they are written. */
WireUsage usage_read(const cJSON *usage, const UsagePaths *paths);
/* For OpenAI's two APIs, where some hosts leave out of a count what `total_tokens` has. */
WireUsage usage_read_with_total(const cJSON *usage, const UsagePaths *paths);

/* Negative only if both are. */
gint64 usage_sum(gint64 left, gint64 right);
void usage_add(WireUsage *to, WireUsage more);
/* Replaces the counts that `newer` has. */
void usage_update(WireUsage *counts, WireUsage newer);
