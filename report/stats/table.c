/* The totals in words, a table for each grouping, and then what the figures lack. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "report/page.h"
#include "report/stats/formats.h"

#define NOT_KNOWN "?"
#define LABEL_COLUMNS 10
#define NAME_COLUMNS 22
#define CELL_COUNT 7

/* Where each cell after the name ends. */
static const int cell_ends[CELL_COUNT] = {29, 37, 45, 56, 64, 72, 80};

static const char *const headings[STATS_GROUPING_COUNT][CELL_COUNT + 1] = {
    [STATS_BY_MODEL] = {"MODEL", "TURNS", "INPUT", "OUTPUT", "COST", "MODEL", "TOOLS", "PERSON"},
    [STATS_BY_PURPOSE] = {"PURPOSE", "TURNS", "INPUT", "OUTPUT", "COST", "MODEL", "TOOLS",
                          "PERSON"},
    [STATS_BY_TOOL] = {"TOOL", "CALLS", "INPUT", "OUTPUT", "COST", "MODEL", "TOOLS", "PERSON"},
};

/* Short enough to be passed by value. */
typedef struct {
    char text[48];
} Figure;

static Figure G_GNUC_PRINTF(1, 2) print_figure(const char *format, ...)
{
    Figure figure;
    va_list args;
    va_start(args, format);
    g_vsnprintf(figure.text, sizeof figure.text, format, args);
    va_end(args);
    return figure;
}

/* 1,234,567 */
static Figure print_count(EventInt count)
{
    if (!count.known)
        return print_figure(NOT_KNOWN);
    if (count.value < 1000)
        return print_figure("%d", (int)count.value);
    return print_figure("%s,%03d", print_count(EVENT_INT(count.value / 1000)).text,
                        (int)(count.value % 1000));
}

/* 1.2M, in at most seven cells. */
static Figure print_short_count(EventInt count)
{
    if (count.value < 100000)
        return print_count(count);
    const char *unit = "kMGTP";
    double value = (double)count.value / 1000;
    for (; value >= 999.95 && unit[1]; unit++)
        value /= 1000;
    return print_figure("%.1f%c", value, *unit);
}

static Figure print_dollars(EventReal usd)
{
    if (!usd.known)
        return print_figure(NOT_KNOWN);
    if (usd.value > 0 && usd.value < 0.0001)
        return print_figure("<$0.0001");
    return print_figure("$%.*f", usd.value > 0 && usd.value < 1 ? 4 : 2, usd.value);
}

static Figure print_time(EventInt time_ms)
{
    gint64 seconds = (time_ms.value + 500) / 1000;
    if (!time_ms.known)
        return print_figure(NOT_KNOWN);
    if (time_ms.value < 1000)
        return print_figure("%d%s", (int)time_ms.value, time_ms.value ? "ms" : "s");
    if (seconds < 60)
        return print_figure("%.1fs", (double)time_ms.value / 1000);
    if (seconds < 3600)
        return print_figure("%dm%02ds", (int)(seconds / 60), (int)(seconds % 60));
    return print_figure("%" G_GINT64_FORMAT "h%02dm", seconds / 3600, (int)(seconds / 60 % 60));
}

/* Other questions than those that were timed may have had their waits too. */
static gboolean is_wait_partial(const StatsRow *row)
{
    return row->waits > 0 && row->calls_without_wait > 0;
}

/* A name that is too long for its column has a line of its own, so that it is seen whole. */
static void put_line(Page *page, PageStyle style, const char *const *cells)
{
    page_put(page, style, PAGE_COLUMNS, cells[0]);
    if (page->column > NAME_COLUMNS)
        page_end_line(page);
    for (int i = 0; i < CELL_COUNT; i++) {
        page_tab(page, cell_ends[i] - (int)strlen(cells[i + 1]));
        page_put_whole(page, style, cells[i + 1]);
    }
    page_end_line(page);
}

static void put_table(Page *page, const Stats *stats, StatsGrouping grouping)
{
    if (stats->rows[grouping]->len == 0)
        return;
    page_gap(page);
    put_line(page, PAGE_BOLD, headings[grouping]);
    ARRAY_EACH (const StatsRow, row, stats->rows[grouping]) {
        StatsFigures figures = stats_row_figures(row);
        const Figure printed[CELL_COUNT] = {
            print_short_count(EVENT_INT(grouping == STATS_BY_TOOL ? row->calls : row->turns)),
            print_short_count(figures.input),
            print_short_count(figures.output),
            print_dollars(figures.cost_usd),
            print_time(figures.model_ms),
            print_time(figures.tools_ms),
            print_figure("%s%s", is_wait_partial(row) ? ">" : "",
                         print_time(figures.person_ms).text)};
        const char *cells[CELL_COUNT + 1] = {row->name};
        for (int i = 0; i < CELL_COUNT; i++)
            cells[i + 1] = printed[i].text;
        put_line(page, PAGE_PLAIN, cells);
    }
}

static void put_label(Page *page, const char *label)
{
    page_put(page, PAGE_BOLD, LABEL_COLUMNS, label);
    page_tab(page, LABEL_COLUMNS);
}

/* "3 turns" */
static Figure print_amount(guint count, const char *noun)
{
    return print_figure("%s %s%s", print_count(EVENT_INT(count)).text, noun, page_plural(count));
}

static void put_reviewer(Page *page, const Stats *stats)
{
    ARRAY_EACH (const StatsRow, row, stats->rows[STATS_BY_PURPOSE]) {
        if (!g_str_equal(row->name, purpose_names[PURPOSE_REVIEWER]))
            continue;
        StatsFigures figures = stats_row_figures(row);
        put_label(page, "Reviewer");
        page_wrap(page, PAGE_PLAIN, "%s and %s of that, in %s",
                  print_dollars(figures.cost_usd).text, print_time(figures.model_ms).text,
                  print_amount(row->turns, "turn").text);
    }
}

static void put_totals(Page *page, const Stats *stats)
{
    const StatsRow *total = &stats->total;
    StatsFigures figures = stats_row_figures(total);
    page_wrap(page, PAGE_PLAIN, "%s and %s in %s", print_amount(total->turns, "model turn").text,
              print_amount(total->calls, "call").text, print_amount(stats->traces, "trace").text);
    page_gap(page);
    put_label(page, "Input");
    page_wrap(page, PAGE_PLAIN, "%s tokens: %s read from the cache, %s written to it",
              print_count(figures.input).text, print_count(figures.cached).text,
              print_count(figures.cache_write).text);
    put_label(page, "Output");
    page_wrap(page, PAGE_PLAIN, "%s tokens", print_count(figures.output).text);
    put_label(page, "Cost");
    if (figures.cost_usd.known || total->cost_usd == 0)
        page_wrap(page, PAGE_PLAIN, "%s", print_dollars(figures.cost_usd).text);
    else
        page_wrap(page, PAGE_PLAIN, NOT_KNOWN " (%s for the models that have a price)",
                  print_dollars(EVENT_REAL(total->cost_usd)).text);
    put_label(page, "Time");
    page_wrap(page, PAGE_PLAIN, "%s for the model, %s for tools, %s%s waiting for a person",
              print_time(figures.model_ms).text, print_time(figures.tools_ms).text,
              is_wait_partial(total) ? "over " : "", print_time(figures.person_ms).text);
    put_reviewer(page, stats);
}

static void put_prices(Page *page, const Stats *stats, const char *path)
{
    g_autoptr(GString) lacking = g_string_new(NULL);
    ARRAY_EACH (const StatsRow, row, stats->rows[STATS_BY_MODEL]) {
        if (row->turns_without_price)
            g_string_append_printf(lacking, "%s%s", lacking->len ? ", " : "", row->name);
        if (!row->price)
            continue;
        const char *entry = model_price_name(row->price);
        if (!g_str_equal(entry, row->name))
            page_wrap(page, PAGE_PLAIN, "%s has the price of %s.", row->name, entry);
        if (row->tokens.cached && !model_price_has_cache_rate(row->price))
            page_wrap(page, PAGE_YELLOW,
                      "The entry %s has no cache_read_input_token_cost, so what was read from the "
                      "cache is priced as plain input.",
                      entry);
        if (row->tokens.cache_write && !model_price_has_cache_write_rate(row->price))
            page_wrap(page, PAGE_YELLOW,
                      "The entry %s has no cache_creation_input_token_cost, so what was written to "
                      "the cache is priced as plain input.",
                      entry);
    }
    if (lacking->len == 0)
        return;
    page_wrap(page, PAGE_YELLOW,
              "There is no price for %s. Add an entry like this one to %s, or name LiteLLM's "
              "model_prices_and_context_window.json with --prices:",
              lacking->str, path);
    page_put_whole(page, PAGE_PLAIN, PRICES_EXAMPLE);
    page_end_line(page);
}

static void put_notes(Page *page, const Stats *stats)
{
    const StatsRow *total = &stats->total;
    const struct {
        guint count;
        const char *noun;
        const char *before;
        const char *after;
    } notes[] = {
        {stats->repeated_turns, "turn", "Left out: ", " that another trace holds too."},
        {stats->scripted_turns, "turn",
         "Left out: ", " that a script or a replay answered at no cost."},
        {total->turns_without_tokens, "turn", "The tokens of ",
         " are not known, and are in no sum."},
        {total->turns_without_cache_write, "turn", "For ",
         ", what was written to the cache is not known. It is priced as plain input, so the cost "
         "may be too low."},
        {total->turns_without_time, "turn", "The model's time in ", " is not known."},
        {total->calls_without_end, "call", "The end of ", " is not known."},
        {total->calls_without_wait, "call", "For ",
         ", it is not known whether or how long a person was asked. Any such wait is in the time "
         "for tools."},
        {stats->inline_reviews, "call", "The provider reviewed ",
         " within the model's own turns, and gives no separate count for that."},
    };
    if (stats->is_scripted)
        page_wrap(page, PAGE_YELLOW,
                  "A script or a replay answered these turns, so nothing was paid for them.");
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++) {
        if (notes[i].count)
            page_wrap(page, PAGE_PLAIN, "%s%s%s", notes[i].before,
                      print_amount(notes[i].count, notes[i].noun).text, notes[i].after);
    }
}

char *stats_to_table(const Stats *stats, const char *prices_path, gboolean colour)
{
    Page page = page_start(colour);
    Page notes = page_start(colour);
    if (stats->traces)
        put_totals(&page, stats);
    else
        page_wrap(&page, PAGE_PLAIN, "There is no model turn or call to count.");
    for (StatsGrouping grouping = 0; grouping < STATS_GROUPING_COUNT; grouping++)
        put_table(&page, stats, grouping);
    put_notes(&notes, stats);
    put_prices(&notes, stats, prices_path);
    g_autofree char *noted = page_finish(&notes);
    if (*noted)
        page_gap(&page);
    g_string_append(page.text, noted);
    return page_finish(&page);
}
