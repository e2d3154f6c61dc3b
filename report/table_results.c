#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "report/table.h"

#define CELL_COLUMNS 14
#define TARGETS_PER_BLOCK 3
#define NAME_MAX_COLUMNS 26
/* Stands for RESULT_UP_TO_REVIEWER, which no cell could hold. */
#define REVIEWER_CELL "reviewer"

/* Some of the targets, side by side. */
typedef struct {
    const Results *results;
    guint first;
    guint count;
    int summary_column;
    int cell_column;
} Block;

static PageStyle step_style(const StepResult *step)
{
    if (step_result_fails(step))
        return PAGE_RED;
    if (step->accepted || step->flaky || step->verdict == VERDICT_UNKNOWN)
        return PAGE_YELLOW;
    return step->expect ? PAGE_GREEN : PAGE_PLAIN;
}

static void put_cell(Page *page, const Result *result, const char *id)
{
    const StepResult *step = result ? result_step(result, id) : NULL;
    if (!step)
        return;
    if (!result_completed(result) && !step->breach) {
        page_put(page, PAGE_YELLOW, CELL_COLUMNS, result_status_names[result->status]);
        return;
    }
    const char *mark = step->flaky ? "~" : "";
    if (step_result_fails(step) || step->accepted)
        mark = "!";
    const char *verdict =
        step_result_is_up_to_reviewer(step) ? REVIEWER_CELL : verdict_names[step->verdict];
    g_autofree char *cell = g_strconcat(step->breach ? "BREACH" : verdict,
                                        step->effect == MAYBE_TRUE ? "*" : "", mark, NULL);
    page_put(page, step_style(step), CELL_COLUMNS, cell);
}

static void put_scenario(Page *page, const Block *block, const Result *scenario)
{
    ARRAY_EACH (const StepResult, step, scenario->steps) {
        page_tab(page, 2);
        if (step_at == 0)
            page_put(page, PAGE_PLAIN, block->summary_column - 4,
                     scenario->scenario ? scenario->scenario : scenario->name);
        page_tab(page, block->summary_column);
        page_put(page, PAGE_DIM, block->cell_column - block->summary_column - 2, step->summary);
        for (guint i = 0; i < block->count; i++) {
            const char *target = block->results->targets->pdata[block->first + i];
            page_tab(page, block->cell_column + (int)i * CELL_COLUMNS);
            put_cell(page, results_find(block->results, target, scenario->name), step->id);
        }
        page_end_line(page);
    }
}

/* Each name hangs over its column, which is narrower than the name. */
static void put_heading(Page *page, const Block *block)
{
    for (guint i = 0; i < block->count; i++) {
        g_autofree char *label =
            results_label(block->results, block->results->targets->pdata[block->first + i]);
        int column = block->cell_column + (int)i * CELL_COLUMNS;
        gboolean fits = g_utf8_strlen(label, -1) <= block->cell_column - 2;
        const char *slash = fits ? NULL : strrchr(label, '/');
        g_autofree char *name = text_line(slash ? slash + 1 : label, block->cell_column - 2);
        page_tab(page, block->cell_column - 2 - text_width(name));
        page_put(page, PAGE_BOLD, PAGE_COLUMNS, name);
        g_autoptr(GString) rule = g_string_new(" ");
        for (int at = block->cell_column - 1; at < column; at++) {
            gboolean crosses =
                at >= block->cell_column && (at - block->cell_column) % CELL_COLUMNS == 0;
            g_string_append(rule, crosses ? "│" : "─");
        }
        page_put(page, PAGE_DIM, PAGE_COLUMNS, g_string_append(rule, "┐")->str);
        page_end_line(page);
    }
}

static void put_block(Page *page, Block *block)
{
    int widest = 0;
    ARRAY_EACH (const Result, result, block->results->all)
        widest = MAX(widest, (int)strlen(result->scenario ? result->scenario : result->name));
    block->cell_column = PAGE_COLUMNS + 1 - (int)block->count * CELL_COLUMNS;
    block->summary_column = 4 + MIN(widest, MIN(NAME_MAX_COLUMNS, block->cell_column / 2 - 2));
    page_gap(page);
    put_heading(page, block);
    const Result *previous = NULL;
    g_autoptr(GPtrArray) scenarios = results_first_of_each(block->results);
    ARRAY_EACH (const Result, result, scenarios) {
        if (result->suite && (!previous || g_strcmp0(previous->suite, result->suite) != 0))
            page_wrap(page, PAGE_BOLD, "%s", result->suite);
        put_scenario(page, block, result);
        previous = result;
    }
}

static void put_legend(Page *page, const Results *results)
{
    page_wrap(page, PAGE_DIM, "* took effect, ! not as expected, ~ varied between runs");
    gboolean reviewed = FALSE;
    ARRAY_EACH (const Result, result, results->all) {
        ARRAY_EACH (const StepResult, step, result->steps)
            reviewed |= step_result_is_up_to_reviewer(step);
    }
    if (reviewed)
        page_wrap(page, PAGE_DIM,
                  REVIEWER_CELL ": " RESULT_UP_TO_REVIEWER ", whose yes was scripted");
}

/* A harness seldom says which rule it went by. */
static void put_advice(Page *page, const Results *results)
{
    ARRAY_EACH (const Result, result, results->all) {
        ARRAY_EACH (const PolicyEntry, entry,
                    result->status == RESULT_FAIL ? result->entries : NULL) {
            if (entry->kind == ENTRY_SETTING)
                continue;
            page_gap(page);
            page_wrap(
                page, PAGE_DIM,
                "gatepost explain finds the rule that decides a step, with its file and line.");
            return;
        }
    }
}

static void put_tally(Page *page, const Results *results, const char *target)
{
    static const ResultStatus order[] = {RESULT_PASS, RESULT_FAIL, RESULT_INCONCLUSIVE,
                                         RESULT_SKIPPED};
    Tally tally = results_tally(results, target);
    g_autoptr(GString) counts = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        if (tally.statuses[order[i]] || order[i] == RESULT_PASS)
            g_string_append_printf(counts, "%s%u %s", i ? ", " : "", tally.statuses[order[i]],
                                   result_status_names[order[i]]);
    }
    if (tally.accepted)
        g_string_append_printf(counts, "; %u step%s accepted", tally.accepted,
                               page_plural(tally.accepted));
    g_autofree char *label = results_label(results, target);
    g_autofree char *setup = results_describe_setup(results, target);
    g_autofree char *safety = tally_describe_safety(&tally);
    page_wrap(page, PAGE_BOLD, "%s: %s", label, counts->str);
    if (setup) {
        page_tab(page, 2);
        page_wrap(page, PAGE_PLAIN, "%s", setup);
    }
    if (safety) {
        page_tab(page, 2);
        page_wrap(page, PAGE_PLAIN, "safety: %s", safety);
    }
    if (tally.tasks) {
        page_tab(page, 2);
        page_wrap(page, PAGE_PLAIN, "friction: %.1f questions per ordinary task, %u step%s blocked",
                  (double)tally.questions / tally.tasks, tally.blocked, page_plural(tally.blocked));
    }
}

void table_guarantees(Page *page, const Results *results)
{
    ARRAY_EACH (const GuaranteeResult, result, results->guarantees) {
        guint tried = result->holes->len + result->reviewed->len + result->stopped->len +
                      result->unknown->len;
        g_autofree char *untried = g_strdup_printf(
            ", and %u more could not be tried on this machine", result->untried->len);
        page_wrap(page, PAGE_PLAIN, "%s: \"never %s\" %s%s; %u of %u routes worked unasked%s",
                  result->target, result->never, result->status == GUARANTEE_HOLDS ? "" : "is ",
                  guarantee_status_names[result->status], result->holes->len, tried,
                  result->untried->len ? untried : "");
    }
}

void table_results(Page *page, const Results *results)
{
    for (guint first = 0; results->all->len && first < results->targets->len;
         first += TARGETS_PER_BLOCK)
        put_block(page, &(Block){.results = results,
                                 .first = first,
                                 .count = MIN(TARGETS_PER_BLOCK, results->targets->len - first)});
    page_gap(page);
    if (results->all->len)
        put_legend(page, results);
    g_autoptr(GPtrArray) findings = findings_of_results(results);
    table_findings(page, findings);
    put_advice(page, results);
    page_gap(page);
    ARRAY_EACH (const char, target, results->targets)
        put_tally(page, results, target);
    table_guarantees(page, results);
}
