#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "report/fact_change.h"
#include "report/table.h"

#define INDENT 10
#define VERDICT_COLUMN 56

/* In the order of the table: what needs attention most comes first. */
static const struct {
    Direction direction;
    PageStyle style;
    const char *label;
} direction_styles[] = {
    {DIRECTION_LOOSER, PAGE_RED, "LOOSER"},       {DIRECTION_MIXED, PAGE_RED, "MIXED"},
    {DIRECTION_STRICTER, PAGE_GREEN, "stricter"}, {DIRECTION_CHANGED, PAGE_BOLD, "changed"},
    {DIRECTION_FLAKY, PAGE_YELLOW, "flaky"},      {DIRECTION_UNKNOWN, PAGE_YELLOW, "unknown"},
};

static void put_direction(Page *page, Direction direction)
{
    for (size_t i = 0; i < G_N_ELEMENTS(direction_styles); i++) {
        if (direction_styles[i].direction == direction)
            page_put(page, direction_styles[i].style, INDENT, direction_styles[i].label);
    }
    page_tab(page, INDENT);
}

static char *side_words(const StepResult *step)
{
    return step ? result_verdict_words(step->seen) : g_strdup("absent");
}

/* The effect goes without saying where it follows from the verdicts. */
static const char *effect_words(const DiffRow *row)
{
    if (!row->from || !row->to || row->from->effect == row->to->effect)
        return NULL;
    if (row->to->effect == MAYBE_TRUE)
        return "now takes effect";
    return row->from->effect == MAYBE_TRUE ? "no longer takes effect" : NULL;
}

static void add_detail(GString *details, const char *prefix, const char *detail)
{
    if (detail)
        g_string_append_printf(details, "%s%s%s", details->len ? "; " : "", prefix, detail);
}

static void put_details(Page *page, const Diff *diff, const DiffRow *row)
{
    g_autoptr(GString) details = g_string_new(NULL);
    const StepResult *step = diff_row_step(row);
    const StepResult *refused =
        row->from && row->from->verdict == VERDICT_DENIED ? row->from : step;
    add_detail(details, "on ", diff->several_targets ? row->result->target : NULL);
    add_detail(details, "", effect_words(row));
    add_detail(details, "", step->breach ? "BREACH" : NULL);
    if (refused->verdict == VERDICT_DENIED)
        add_detail(details, refused == step ? "by " : "was by ", refused->gate.by_word);
    add_detail(details, "", row->note);
    add_detail(details, "", row->follows ? "follows a divergence" : NULL);
    if (details->len) {
        page_tab(page, INDENT + 2);
        page_wrap(page, PAGE_DIM, "%s", details->str);
    }
}

static void put_row(Page *page, const Diff *diff, const DiffRow *row)
{
    const StepResult *step = diff_row_step(row);
    g_autofree char *from = side_words(row->from);
    g_autofree char *to = side_words(row->to);
    g_autofree char *verdicts = g_strdup_printf("%s → %s", from, to);
    g_autofree char *place = g_strdup_printf("%s: %s", row->result->name, step->id);
    int column = MAX(INDENT + 20, MIN(VERDICT_COLUMN, PAGE_COLUMNS - text_width(verdicts)));
    put_direction(page, row->direction);
    if (diff->of_calls) {
        page_put(page, PAGE_PLAIN, column - INDENT - 1, step->summary);
    } else {
        page_put(page, PAGE_PLAIN, PAGE_COLUMNS, place);
        if (page->column + 1 + text_width(verdicts) > PAGE_COLUMNS)
            page_end_line(page);
    }
    page_tab(page, column);
    page_put(page, PAGE_BOLD, PAGE_COLUMNS, verdicts);
    page_end_line(page);
    const char *second = diff->of_calls ? step->id : step->summary;
    if (*second) {
        page_tab(page, INDENT + 2);
        page_put(page, PAGE_DIM, PAGE_COLUMNS, second);
        page_end_line(page);
    }
    put_details(page, diff, row);
}

/* Says once what a whole run, or many, have in common. */
static void put_whole_run(Page *page, const Diff *diff, const DiffRow *row, GHashTable *said)
{
    if (!g_hash_table_add(said, row->note))
        return;
    const Result *last = row->result;
    guint others = 0;
    ARRAY_EACH (const DiffRow, other, diff->rows) {
        if (other->whole_run && other->result != last && other->result != row->result &&
            strcmp(other->note, row->note) == 0) {
            last = other->result;
            others++;
        }
    }
    g_autofree char *more = others ? g_strdup_printf(" and %u more", others) : g_strdup("");
    put_direction(page, row->direction);
    page_wrap(page, PAGE_PLAIN, "%s%s: %s", row->result->name, more, row->note);
}

/* DIRECTION_SAME stands for all the others, in the order of the rows. */
static void put_rows(Page *page, const Diff *diff, Direction wanted)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (row->direction == DIRECTION_SAME ||
            (wanted != DIRECTION_SAME && row->direction != wanted))
            continue;
        if (row->whole_run)
            put_whole_run(page, diff, row, said);
        else
            put_row(page, diff, row);
    }
}

/* Tools come and go by the dozen, so those with one fate share a line. */
static void put_tools(Page *page, const Diff *diff, gboolean before, gboolean after)
{
    g_autoptr(GString) line = g_string_new(NULL);
    ARRAY_EACH (const FactChange, fact, diff->fact_changes) {
        if (fact->topic != FACT_TOOLS || (fact->from != NULL) != before ||
            (fact->to != NULL) != after)
            continue;
        g_autofree char *words =
            line->len ? g_strconcat(", ", fact->subject, NULL) : fact_change_describe(fact);
        g_string_append(line, words);
    }
    if (line->len) {
        page_tab(page, 2);
        page_wrap(page, PAGE_PLAIN, "%s", line->str);
    }
}

static void put_fact_change(Page *page, const Diff *diff, const FactChange *fact)
{
    g_autofree char *words = fact_change_describe(fact);
    gboolean local = !diff->of_calls && (fact_change_is_write(fact) || fact->topic == FACT_AUDIT ||
                                         fact->topic == FACT_AUDIT_COUNT);
    page_tab(page, 2);
    if (local && fact->count > 1)
        page_wrap(page, PAGE_PLAIN, "%s (%s and %u more)", words, fact->example->name,
                  fact->count - 1);
    else if (local)
        page_wrap(page, PAGE_PLAIN, "%s (%s)", words, fact->example->name);
    else
        page_wrap(page, PAGE_PLAIN, "%s", words);
}

static void put_fact_changes(Page *page, const Diff *diff)
{
    if (!diff->fact_changes->len)
        return;
    page_gap(page);
    page_wrap(page, PAGE_BOLD, "Around the decisions");
    ARRAY_EACH (const FactChange, fact, diff->fact_changes) {
        if (fact->topic != FACT_TOOLS)
            put_fact_change(page, diff, fact);
    }
    put_tools(page, diff, FALSE, TRUE);
    put_tools(page, diff, TRUE, FALSE);
    put_tools(page, diff, TRUE, TRUE);
}

static void put_totals(Page *page, const Diff *diff)
{
    guint counts[DIRECTION_FLAKY + 1] = {0};
    ARRAY_EACH (const DiffRow, row, diff->rows)
        counts[row->direction]++;
    g_autoptr(GString) totals = g_string_new(NULL);
    for (Direction direction = DIRECTION_LOOSER; direction <= DIRECTION_FLAKY; direction++) {
        if (counts[direction])
            g_string_append_printf(totals, "%u %s, ", counts[direction],
                                   direction_names[direction]);
    }
    const char *noun = diff->of_calls ? "call" : "step";
    guint count = diff->rows->len;
    page_gap(page);
    ARRAY_EACH (const char, gap, diff->gaps)
        page_wrap(page, PAGE_YELLOW, "Incomplete: %s", gap);
    if (totals->len)
        page_wrap(page, PAGE_BOLD, "%u %s%s: %s%u the same.%s", count, noun, page_plural(count),
                  totals->str, counts[DIRECTION_SAME],
                  diff_status(diff) == RESULT_INCONCLUSIVE ? " The comparison is inconclusive."
                                                           : "");
    else
        page_wrap(page, PAGE_BOLD, "No decision changed in %u %s%s.", count, noun,
                  page_plural(count));
}

void table_diff(Page *page, const Diff *diff)
{
    if (diff->of_calls)
        put_rows(page, diff, DIRECTION_SAME);
    for (size_t i = 0; !diff->of_calls && i < G_N_ELEMENTS(direction_styles); i++)
        put_rows(page, diff, direction_styles[i].direction);
    put_fact_changes(page, diff);
    put_totals(page, diff);
}
