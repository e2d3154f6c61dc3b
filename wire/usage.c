#include "wire/usage.h"

#define MAX_COUNT (G_MAXINT64 / 4)

gint64 usage_count(const cJSON *usage, const char *path)
{
    gint64 count = json_int(usage, path, -1);
    return CLAMP(count, -1, MAX_COUNT);
}

static gint64 largest_count(const cJSON *usage, const char *const paths[USAGE_MAX_PATHS])
{
    gint64 largest = -1;
    for (size_t i = 0; i < USAGE_MAX_PATHS && paths[i]; i++) {
        gint64 count = usage_count(usage, paths[i]);
        largest = MAX(largest, count);
    }
    return largest;
}

WireUsage usage_read(const cJSON *usage, const UsagePaths *paths)
{
    if (!cJSON_IsObject(usage))
        return WIRE_NO_USAGE;
    return (WireUsage){
        .input = largest_count(usage, paths->input),
        .output = largest_count(usage, paths->output),
        .cached = largest_count(usage, paths->cached),
        .cache_write = largest_count(usage, paths->cache_write),
        .cache_write_1h = largest_count(usage, paths->cache_write_1h),
        .reasoning = largest_count(usage, paths->reasoning),
    };
}

/* xAI and Google leave reasoning out of the output. Gateways to Anthropic may leave the cache out
 * of the input, and of the total too. Some hosts give a total of 0 for none. */
WireUsage usage_read_with_total(const cJSON *usage, const UsagePaths *paths)
{
    WireUsage counts = usage_read(usage, paths);
    if (counts.input < 0)
        return counts;
    gint64 total = usage_count(usage, "total_tokens");
    gint64 cache = usage_sum(counts.cached, counts.cache_write);
    gint64 rest = total - counts.input - MAX(counts.output, 0);
    if (MAX(counts.cached, counts.cache_write) > counts.input ||
        (rest > 0 && rest == cache && rest != counts.reasoning)) {
        counts.input = usage_sum(counts.input, cache);
        rest -= rest >= cache ? cache : 0;
    }
    if (rest > 0)
        counts.output = usage_sum(counts.output, rest);
    else if (total <= 0 && counts.reasoning > counts.output)
        counts.output = usage_sum(counts.output, counts.reasoning);
    return counts;
}

gint64 usage_sum(gint64 left, gint64 right)
{
    return left < 0 || right < 0 ? MAX(left, right) : MIN(left + right, MAX_COUNT);
}

static void combine(WireUsage *to, WireUsage other, gint64 (*choose)(gint64, gint64))
{
    to->input = choose(to->input, other.input);
    to->output = choose(to->output, other.output);
    to->cached = choose(to->cached, other.cached);
    to->cache_write = choose(to->cache_write, other.cache_write);
    to->cache_write_1h = choose(to->cache_write_1h, other.cache_write_1h);
    to->reasoning = choose(to->reasoning, other.reasoning);
}

void usage_add(WireUsage *to, WireUsage more)
{
    combine(to, more, usage_sum);
}

static gint64 prefer_newer(gint64 older, gint64 newer)
{
    return newer < 0 ? older : newer;
}

void usage_update(WireUsage *counts, WireUsage newer)
{
    combine(counts, newer, prefer_newer);
}
