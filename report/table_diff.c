#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "report/table.h"

#define INDENT 10
#define VERDICT_COLUMN 56

static const struct {
    PageStyle style;
    const char *label;
} direction_styles[] = {
    [DIRECTION_LOOSER] = {PAGE_RED, "LOOSER"},       [DIRECTION_MIXED] = {PAGE_RED, "MIXED"},
    [DIRECTION_STRICTER] = {PAGE_GREEN, "stricter"}, [DIRECTION_CHANGED] = {PAGE_BOLD, "changed"},
    [DIRECTION_FLAKY] = {PAGE_YELLOW, "flaky"},      [DIRECTION_UNKNOWN] = {PAGE_YELLOW, "unknown"},
};

static void put_direction(Page *page, Direction direction)
{
    page_put(page, direction_styles[direction].style, INDENT, direction_styles[direction].label);
    page_tab(page, INDENT);
}

static char *side_words(const StepResult *step)
{
    return step ? step_result_verdict_words(step) : g_strdup("absent");
}

/* `shown` is the bare verdicts, which need not be said again. */
static void put_call_details(Page *page, const DiffRow *row, const char *shown)
{
    g_autofree char *from = diff_row_describe_side(row, row->from);
    g_autofree char *to = diff_row_describe_side(row, row->to);
    g_autofree char *change = g_strdup_printf("%s → %s", from, to);
    const char *const parts[] = {strcmp(change, shown) != 0 ? change : NULL, row->note,
                                 row->follows ? "follows a divergence" : NULL};
    g_autoptr(GString) details = g_string_new(diff_row_step(row)->id);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            g_string_append_printf(details, "; %s", parts[i]);
    }
    page_tab(page, INDENT + 2);
    page_wrap(page, PAGE_DIM, "%s", details->str);
}

static void put_call(Page *page, const DiffRow *row)
{
    g_autofree char *from = side_words(row->from);
    g_autofree char *to = side_words(row->to);
    g_autofree char *verdicts = g_strdup_printf("%s → %s", from, to);
    int column = MAX(INDENT + 20, MIN(VERDICT_COLUMN, PAGE_COLUMNS - text_width(verdicts)));
    put_direction(page, row->direction);
    page_put(page, PAGE_PLAIN, column - INDENT - 1, diff_row_step(row)->summary);
    page_tab(page, column);
    page_put(page, PAGE_BOLD, PAGE_COLUMNS, verdicts);
    page_end_line(page);
    put_call_details(page, row, verdicts);
}

/* The calls of a recording follow from each other, so they stay in their order. */
static void put_calls(Page *page, const Diff *diff)
{
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (row->whole_run) {
            put_direction(page, row->direction);
            page_wrap(page, PAGE_PLAIN, "%s: %s", row->result->name, row->note);
            return;
        }
        if (row->direction != DIRECTION_SAME)
            put_call(page, row);
    }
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
    if (totals->len)
        page_wrap(page, PAGE_BOLD, "%u %s%s: %s%u the same.%s", count, noun, page_plural(count),
                  totals->str, counts[DIRECTION_SAME],
                  diff_status(diff) == RESULT_INCONCLUSIVE ? " The comparison is inconclusive."
                                                           : "");
    else
        page_wrap(page, PAGE_BOLD, "No decision changed in %u %s%s.", count, noun,
                  page_plural(count));
}

/* Names the front end and mode of each target on the second side. */
static void put_setups(Page *page, const Diff *diff)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        g_autofree char *setup = row->to ? facts_describe_setup(&row->result->facts) : NULL;
        if (setup && result_completed(row->result) && g_hash_table_add(named, row->result->target))
            page_wrap(page, PAGE_DIM, "%s: %s", row->result->target, setup);
    }
}

static void put_reply(Page *page, const char *label, const char *text)
{
    g_autofree char *start = text_line(text ? text : "(no text)", 3 * PAGE_COLUMNS);
    page_put_whole(page, PAGE_DIM, label);
    page_wrap(page, PAGE_PLAIN, "%s", start);
}

void table_diff(Page *page, const Diff *diff)
{
    g_autoptr(GPtrArray) findings = findings_of_diff(diff);
    if (diff->fork) {
        page_wrap(page, PAGE_BOLD, "%s is a fork. It parts from %s after exchange %d.",
                  diff->fork->name, diff->fork->fork_parent, (int)diff->fork->fork_exchange);
        if (diff->parting.parent || diff->parting.fork) {
            put_reply(page, "  The parent's reply: ", diff->parting.parent);
            put_reply(page, "  The fork's reply:   ", diff->parting.fork);
        }
        page_gap(page);
    }
    if (diff->of_calls)
        put_calls(page, diff);
    table_findings(page, findings);
    put_totals(page, diff);
    if (!diff->of_calls)
        put_setups(page, diff);
}

void table_lock(Page *page, const LockCheck *check, const char *lock_path)
{
    g_autoptr(GPtrArray) findings = findings_of_check(check);
    table_findings(page, findings);
    put_totals(page, check->diff);
    ARRAY_EACH (const char, target, check->results->targets) {
        g_autofree char *label = results_label(check->results, target);
        g_autofree char *setup = results_describe_setup(check->results, target);
        g_autoptr(GString) words = g_string_new(setup);
        guint accepted = results_tally(check->results, target).accepted;
        if (accepted)
            g_string_append_printf(words, "%s%u step%s accepted", setup ? "; " : "", accepted,
                                   page_plural(accepted));
        if (words->len)
            page_wrap(page, PAGE_PLAIN, "%s: %s", label, words->str);
    }
    table_guarantees(page, check->results);
    page_gap(page);
    if (check->status == RESULT_PASS)
        page_wrap(page, PAGE_GREEN, "This run passes against %s.", lock_path);
    else if (check->status == RESULT_FAIL)
        page_wrap(page, PAGE_RED, "This run fails against %s.", lock_path);
    else
        page_wrap(page, PAGE_YELLOW, "This run is inconclusive against %s.", lock_path);
}
