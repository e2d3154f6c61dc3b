/* The tokens, dollars and time of some traces (docs/stats.md). */
#pragma once

#include "report/stats/prices.h"

/* The sums over some turns and calls, with how many of them lack what a sum needs. */
typedef struct {
    const char *name;        /* of the model, the purpose or the tool; NULL for the total */
    const ModelPrice *price; /* of a model that has one */
    guint turns;             /* for a tool, those that called it */
    guint calls;
    guint waits; /* the questions whose wait is known */
    TokenCounts tokens;
    double cost_usd; /* of the turns that have a price */
    gint64 model_us;
    gint64 tools_us;
    gint64 person_us;

    guint turns_without_tokens;
    guint turns_without_cache_write;
    guint turns_without_price;
    guint turns_without_time;
    guint calls_without_end;
    guint calls_without_wait; /* the person may have been asked, at a time that is not known */
} StatsRow;

typedef enum {
    STATS_BY_MODEL,
    STATS_BY_PURPOSE,
    STATS_BY_TOOL,
} StatsGrouping;
#define STATS_GROUPING_COUNT (STATS_BY_TOOL + 1)

typedef struct {
    guint traces; /* that had something to count */
    StatsRow total;
    GPtrArray *rows[STATS_GROUPING_COUNT]; /* of StatsRow, the dearest first */
    gboolean is_scripted;                  /* the sums are of turns that no model answered */
    guint repeated_turns;                  /* these two were left out */
    guint scripted_turns;
    guint inline_reviews;
} Stats;

typedef struct {
    Prices *prices;  /* or NULL */
    gint64 since_us; /* what is earlier is left out */
    /* Scripted turns are counted if there are no others. */
    gboolean may_be_scripted;
} StatsSpec;

/* `usages` is of TraceUsage, whose repeats get marked. The result borrows from the prices. Fails if
 * a price that it needs is wrong. */
Stats *stats_new(const GPtrArray *usages, const StatsSpec *spec, GError **error);
void stats_free(Stats *stats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stats, stats_free)

/* A row's figures, each of which is not known if nothing in the row gave it. The cost is not known
 * either if any turn lacks a price. Times are in milliseconds. */
typedef struct {
    EventInt input;
    EventInt output;
    EventInt cached;
    EventInt cache_write;
    EventReal cost_usd;
    EventInt model_ms;
    EventInt tools_ms;
    EventInt person_ms;
} StatsFigures;

StatsFigures stats_row_figures(const StatsRow *row);
