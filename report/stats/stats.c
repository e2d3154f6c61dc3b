/* Each turn and call is added to the total, and to its row in each grouping. Tokens, dollars and
 * the model's time are sums. Calls run side by side and within one another, so their time is
 * gathered as intervals, and measured at the end of each trace. */
#include "report/stats/stats.h"

#include <string.h>

#include "base/array.h"
#include "report/stats/call_times.h"
#include "report/stats/repeated_turns.h"

#define UNKNOWN_MODEL "unknown"

/* When the calls of one row ran, and when they waited for the person. */
typedef struct {
    GArray *runs;
    GArray *waits;
} RowTimes;

typedef struct {
    const StatsSpec *spec;
    Stats *stats;
    GHashTable *by_name[STATS_GROUPING_COUNT]; /* an interned name to its StatsRow */
    GHashTable *times;                         /* a StatsRow to its RowTimes in the trace in hand */
    GPtrArray
        *delegates; /* of TraceUsage: imports that hold only the work of a subagent or a reviewer */
} Adder;

static void row_times_free(gpointer data)
{
    g_autofree RowTimes *times = data;
    g_array_unref(times->runs);
    g_array_unref(times->waits);
}

static StatsRow *find_row(Adder *adder, StatsGrouping grouping, const char *name)
{
    StatsRow *row = g_hash_table_lookup(adder->by_name[grouping], name);
    if (row)
        return row;
    row = g_new(StatsRow, 1);
    *row = (StatsRow){.name = name};
    g_hash_table_insert(adder->by_name[grouping], (char *)name, row);
    g_ptr_array_add(adder->stats->rows[grouping], row);
    return row;
}

static StatsRow *find_model_row(Adder *adder, const UsageTurn *turn)
{
    return find_row(adder, STATS_BY_MODEL, turn && turn->model ? turn->model : UNKNOWN_MODEL);
}

static StatsRow *find_purpose_row(Adder *adder, const UsageTurn *turn)
{
    return find_row(adder, STATS_BY_PURPOSE, purpose_names[turn ? turn->purpose : PURPOSE_MAIN]);
}

/* One of `count` equal parts of a turn, from 0. The parts add up to the whole. */
typedef struct {
    guint index;
    guint count;
} Share;

static gint64 take_share(gint64 whole, Share share)
{
    return whole / share.count + (share.index < whole % share.count);
}

/* A damaged clock can make a call last for thousands of years. */
static gint64 add_time(gint64 sum_us, gint64 more_us)
{
    return sum_us + MIN(more_us, G_MAXINT64 - sum_us);
}

static void add_turn(StatsRow *row, const UsageTurn *turn, const ModelPrice *price, Share share)
{
    const TokenCounts *tokens = &turn->tokens;
    row->turns++;
    row->tokens.input += take_share(tokens->input, share);
    row->tokens.output += take_share(tokens->output, share);
    row->tokens.cached += take_share(tokens->cached, share);
    row->tokens.cache_write += take_share(tokens->cache_write, share);
    row->cost_usd += price ? model_price_apply(price, tokens) / share.count : 0;
    row->model_us =
        add_time(row->model_us, take_share(turn->request.to_us - turn->request.from_us, share));
    row->turns_without_tokens += !turn->has_tokens;
    row->turns_without_cache_write += turn->lacks_cache_write;
    row->turns_without_price += !price && tokens->input + tokens->output > 0;
    row->turns_without_time += !turn->request.to_us;
}

static void add_call(Adder *adder, StatsRow *row, const CallTimes *call)
{
    RowTimes *times = g_hash_table_lookup(adder->times, row);
    if (!times) {
        times = g_new(RowTimes, 1);
        *times = (RowTimes){intervals_new(), intervals_new()};
        g_hash_table_insert(adder->times, row, times);
    }
    intervals_add(times->runs, call->run);
    intervals_add(times->waits, call->wait);
    row->calls++;
    row->waits += call->wait.to_us != 0;
    row->calls_without_end += call->lacks_end;
    row->calls_without_wait += call->may_hold_wait;
}

static gboolean is_wanted(const Adder *adder, gint64 time_us, gboolean is_scripted)
{
    return time_us >= adder->spec->since_us && is_scripted == adder->stats->is_scripted;
}

static gboolean is_delegated(const UsageTurn *turn)
{
    return turn->purpose == PURPOSE_SUBAGENT || turn->purpose == PURPOSE_REVIEWER;
}

static gboolean add_turns(Adder *adder, const TraceUsage *usage, GError **error)
{
    Stats *stats = adder->stats;
    ARRAY_EACH (const UsageTurn, turn, usage->turns) {
        if (!is_wanted(adder, turn->time_us, turn->is_scripted)) {
            stats->scripted_turns += turn->time_us >= adder->spec->since_us;
            continue;
        }
        stats->repeated_turns += turn->is_repeat;
        if (turn->is_repeat)
            continue;
        const ModelPrice *price = NULL;
        if (!prices_find(adder->spec->prices, turn->model, &price, error))
            return FALSE;
        StatsRow *rows[] = {find_model_row(adder, turn), find_purpose_row(adder, turn),
                            &stats->total};
        rows[0]->price = price;
        for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
            add_turn(rows[i], turn, price, (Share){0, 1});
    }
    return TRUE;
}

/* A tool's row has a share of the turn that called it, whose price has been looked up before. */
static void add_calls(Adder *adder, const TraceUsage *usage, GArray *not_running)
{
    for (guint at = 0; at < usage->calls->len; at++) {
        const UsageCall *call = usage->calls->pdata[at];
        const UsageTurn *turn = call->turn;
        if (call->is_repeat || !is_wanted(adder, turn ? turn->time_us : call->made_us,
                                          turn ? turn->is_scripted : usage->is_scripted))
            continue;
        CallTimes times = call_times_find(usage, at);
        intervals_add(not_running, times.wait);
        adder->stats->inline_reviews += call->is_reviewed_inline;
        StatsRow *rows[] = {find_row(adder, STATS_BY_TOOL, call->tool), find_model_row(adder, turn),
                            find_purpose_row(adder, turn), &adder->stats->total};
        for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
            add_call(adder, rows[i], &times);
        const ModelPrice *price = NULL;
        if (turn && prices_find(adder->spec->prices, turn->model, &price, NULL))
            add_turn(rows[0], turn, price, (Share){call->position, turn->calls});
    }
}

/* A call that waits for a subagent or a reviewer is not running meanwhile. Some harnesses give
 * those sessions of their own, which are then known by their place and time. */
static GArray *list_delegated_time(const Adder *adder, const TraceUsage *usage)
{
    GArray *set = intervals_new();
    if (g_ptr_array_find(adder->delegates, usage, NULL))
        return set;
    ARRAY_EACH (const UsageTurn, turn, usage->turns) {
        if (is_delegated(turn))
            intervals_add(set, turn->request);
    }
    ARRAY_EACH (const TraceUsage, other, usage->is_imported ? adder->delegates : NULL) {
        if (other->harness != usage->harness || other->workspace != usage->workspace ||
            other->life.from_us < usage->life.from_us || other->life.from_us > usage->life.to_us)
            continue;
        ARRAY_EACH (const UsageTurn, turn, other->turns)
            intervals_add(set, turn->request);
        ARRAY_EACH (const UsageCall, call, other->calls)
            intervals_add(set, (Interval){call->made_us, call->ended_us});
    }
    return set;
}

static gboolean add_trace(Adder *adder, const TraceUsage *usage, GError **error)
{
    const StatsRow *total = &adder->stats->total;
    guint before = total->turns + total->calls;
    if (!add_turns(adder, usage, error))
        return FALSE;
    g_autoptr(GArray) not_running = list_delegated_time(adder, usage);
    g_autoptr(GArray) none = intervals_new();
    add_calls(adder, usage, not_running);
    intervals_join(not_running);
    GHashTableIter each;
    g_hash_table_iter_init(&each, adder->times);
    for (gpointer key, value; g_hash_table_iter_next(&each, &key, &value);) {
        StatsRow *row = key;
        const RowTimes *times = value;
        row->tools_us = add_time(row->tools_us, intervals_measure(times->runs, not_running));
        row->person_us = add_time(row->person_us, intervals_measure(times->waits, none));
    }
    g_hash_table_remove_all(adder->times);
    adder->stats->traces += total->turns + total->calls > before;
    return TRUE;
}

static gboolean is_all_scripted(const GPtrArray *usages)
{
    gboolean has_script = FALSE;
    ARRAY_EACH (const TraceUsage, usage, usages) {
        has_script |= usage->is_scripted;
        ARRAY_EACH (const UsageTurn, turn, usage->turns) {
            if (!turn->is_scripted)
                return FALSE;
            has_script = TRUE;
        }
    }
    return has_script;
}

static GPtrArray *list_delegates(const GPtrArray *usages)
{
    GPtrArray *delegates = g_ptr_array_new();
    ARRAY_EACH (TraceUsage, usage, usages) {
        gboolean has_main = FALSE;
        gboolean has_delegated = FALSE;
        ARRAY_EACH (const UsageTurn, turn, usage->turns) {
            has_main |= turn->purpose == PURPOSE_MAIN;
            has_delegated |= is_delegated(turn);
        }
        if (usage->is_imported && has_delegated && !has_main)
            g_ptr_array_add(delegates, usage);
    }
    return delegates;
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
    const StatsRow *first = *(StatsRow *const *)left;
    const StatsRow *second = *(StatsRow *const *)right;
    if (first->cost_usd != second->cost_usd)
        return first->cost_usd > second->cost_usd ? -1 : 1;
    if (first->tokens.input != second->tokens.input)
        return first->tokens.input > second->tokens.input ? -1 : 1;
    return strcmp(first->name, second->name);
}

Stats *stats_new(const GPtrArray *usages, const StatsSpec *spec, GError **error)
{
    g_autoptr(Stats) stats = g_new0(Stats, 1);
    g_autoptr(GHashTable) times = g_hash_table_new_full(NULL, NULL, NULL, row_times_free);
    g_autoptr(GPtrArray) delegates = list_delegates(usages);
    Adder adder = {.spec = spec, .stats = stats, .times = times, .delegates = delegates};
    for (StatsGrouping i = 0; i < STATS_GROUPING_COUNT; i++) {
        stats->rows[i] = g_ptr_array_new_with_free_func(g_free);
        adder.by_name[i] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    stats->is_scripted = spec->may_be_scripted && is_all_scripted(usages);
    repeated_turns_mark(usages);
    gboolean added = TRUE;
    ARRAY_EACH (const TraceUsage, usage, added ? usages : NULL)
        added = add_trace(&adder, usage, error);
    for (StatsGrouping i = 0; i < STATS_GROUPING_COUNT; i++) {
        g_ptr_array_sort(stats->rows[i], compare_rows);
        g_hash_table_unref(adder.by_name[i]);
    }
    return added ? g_steal_pointer(&stats) : NULL;
}

void stats_free(Stats *stats)
{
    for (StatsGrouping i = 0; i < STATS_GROUPING_COUNT; i++)
        g_ptr_array_unref(stats->rows[i]);
    g_free(stats);
}

static EventInt to_milliseconds(gboolean known, gint64 time_us)
{
    return (EventInt){known, time_us / 1000 + (time_us % 1000 >= 500)};
}

StatsFigures stats_row_figures(const StatsRow *row)
{
    /* Calls with no turn are from a witness that does not see the model. */
    gboolean is_empty = row->turns == 0 && row->calls == 0;
    guint counted = row->turns - row->turns_without_tokens;
    gboolean has_tokens = is_empty || counted > 0;
    return (StatsFigures){
        .input = {has_tokens, row->tokens.input},
        .output = {has_tokens, row->tokens.output},
        .cached = {has_tokens, row->tokens.cached},
        .cache_write = {is_empty || counted > row->turns_without_cache_write,
                        row->tokens.cache_write},
        .cost_usd = {has_tokens && row->turns_without_price == 0, row->cost_usd},
        .model_ms =
            to_milliseconds(is_empty || row->turns > row->turns_without_time, row->model_us),
        .tools_ms =
            to_milliseconds(row->calls == 0 || row->calls > row->calls_without_end, row->tools_us),
        .person_ms =
            to_milliseconds(row->waits > 0 || row->calls_without_wait == 0, row->person_us),
    };
}
