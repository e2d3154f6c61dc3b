#include <math.h>

#include "base/array.h"
#include "report/stats/formats.h"

static const char *const grouping_keys[] = {
    [STATS_BY_MODEL] = "by_model", [STATS_BY_PURPOSE] = "by_purpose", [STATS_BY_TOOL] = "by_tool"};

static void set_count(cJSON *object, const char *key, EventInt count)
{
    if (count.known)
        json_set_int(object, key, count.value);
    else
        json_set(object, key, NULL);
}

/* Rounded to far less than one token costs, so that a sum does not end in 9999. */
static void set_dollars(cJSON *object, const char *key, EventReal usd)
{
    json_set(object, key, usd.known ? cJSON_CreateNumber(round(usd.value * 1e12) / 1e12) : NULL);
}

static void set_row(cJSON *object, const StatsRow *row)
{
    StatsFigures figures = stats_row_figures(row);
    cJSON *tokens = cJSON_AddObjectToObject(object, "tokens");
    set_count(tokens, "input", figures.input);
    set_count(tokens, "output", figures.output);
    set_count(tokens, "cached", figures.cached);
    set_count(tokens, "cache_write", figures.cache_write);
    set_dollars(object, "cost_usd", figures.cost_usd);
    cJSON *times = cJSON_AddObjectToObject(object, "time_ms");
    set_count(times, "model", figures.model_ms);
    set_count(times, "tools", figures.tools_ms);
    set_count(times, "person", figures.person_ms);
    json_set_int(object, "turns", row->turns);
    json_set_int(object, "calls", row->calls);
    cJSON *unknown = cJSON_AddObjectToObject(object, "unknown");
    json_set_int(unknown, "tokens", row->turns_without_tokens);
    json_set_int(unknown, "cache_write", row->turns_without_cache_write);
    json_set_int(unknown, "price", row->turns_without_price);
    json_set_int(unknown, "model_time", row->turns_without_time);
    json_set_int(unknown, "tool_time", row->calls_without_end);
    json_set_int(unknown, "wait", row->calls_without_wait);
}

cJSON *stats_to_json(const Stats *stats)
{
    cJSON *document = cJSON_CreateObject();
    json_set_int(document, "format", 1);
    set_row(document, &stats->total);
    for (StatsGrouping grouping = 0; grouping < STATS_GROUPING_COUNT; grouping++) {
        cJSON *rows = cJSON_AddObjectToObject(document, grouping_keys[grouping]);
        ARRAY_EACH (const StatsRow, row, stats->rows[grouping]) {
            cJSON *entry = cJSON_AddObjectToObject(rows, row->name);
            set_row(entry, row);
            if (grouping == STATS_BY_MODEL)
                json_set_text(entry, "priced_as", row->price ? model_price_name(row->price) : NULL);
        }
    }
    json_set_int(document, "traces", stats->traces);
    json_set_bool(document, "scripted", stats->is_scripted);
    cJSON *left_out = cJSON_AddObjectToObject(document, "left_out");
    json_set_int(left_out, "repeated", stats->repeated_turns);
    json_set_int(left_out, "scripted", stats->scripted_turns);
    return document;
}
