/* GitHub's and GitLab's Markdown, short enough for a comment on a pull request. Recorded text is
 * always code, where neither makes links, mentions or quick actions of it. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "report/fact_change.h"
#include "report/formats/common.h"

/* GitHub takes 65,536 characters. The rest is for the last row, and the headings after it. */
#define MAX_BYTES 56000
#define CODE_COLUMNS 100
#define REASON_COLUMNS 300

typedef struct {
    GString *text;
    gboolean cut;
} Markdown;

static gboolean has_room(Markdown *markdown)
{
    markdown->cut |= markdown->text->len > MAX_BYTES;
    return !markdown->cut;
}

/* Parsers disagree on what a backslash or a bar does in a code span in a table, so text with
 * anything that could be markup is spelt in character references instead. */
static void put_code(Markdown *markdown, const char *text, int columns)
{
    g_autofree char *line = g_strstrip(text_line(text ? text : "", columns));
    if (!strpbrk(line, "`|\\<[")) {
        if (*line)
            g_string_append_printf(markdown->text, "`%s`", line);
        return;
    }
    g_string_append(markdown->text, "<code>");
    for (const char *at = line; *at; at++) {
        if (g_ascii_ispunct(*at) && !strchr("-/,=", *at))
            g_string_append_printf(markdown->text, "&#%d;", *at);
        else
            g_string_append_c(markdown->text, *at);
    }
    g_string_append(markdown->text, "</code>");
}

static void put_cell(Markdown *markdown, const char *text, int columns)
{
    g_string_append(markdown->text, "| ");
    put_code(markdown, text, columns);
    g_string_append_c(markdown->text, ' ');
}

static void put_item(Markdown *markdown, const char *text)
{
    if (!has_room(markdown))
        return;
    g_string_append(markdown->text, "- ");
    put_code(markdown, text, REASON_COLUMNS);
    g_string_append_c(markdown->text, '\n');
}

/* Starts a section, unless it is the one that is open. */
static void open_section(Markdown *markdown, const char *heading, gboolean *is_open)
{
    if (!*is_open)
        g_string_append_printf(markdown->text, "\n### %s\n", heading);
    *is_open = TRUE;
}

static void put_totals(Markdown *markdown, const Results *results)
{
    g_string_append(markdown->text, "\n| Target | Pass | Fail | Inconclusive | Skipped |\n"
                                    "|---|--:|--:|--:|--:|\n");
    ARRAY_EACH (const char, target, results->targets) {
        g_autofree char *label = results_label(results, target);
        Tally tally = results_tally(results, target);
        const guint *counts = tally.statuses;
        put_cell(markdown, label, CODE_COLUMNS);
        g_string_append_printf(markdown->text, "| %u | %u | %u | %u |\n", counts[RESULT_PASS],
                               counts[RESULT_FAIL], counts[RESULT_INCONCLUSIVE],
                               counts[RESULT_SKIPPED]);
    }
}

static void put_change(Markdown *markdown, const Diff *diff, const DiffRow *row)
{
    const StepResult *step = diff_row_step(row);
    gboolean loose = row->direction == DIRECTION_LOOSER || row->direction == DIRECTION_MIXED;
    g_autofree char *place = g_strconcat(row->result->name, diff->several_targets ? " on " : NULL,
                                         row->result->target, NULL);
    g_autofree char *from = report_describe_step(row->from);
    g_autofree char *to = report_describe_step(row->to);
    g_string_append_printf(markdown->text, loose ? "| **%s** " : "| %s ",
                           direction_names[row->direction]);
    put_cell(markdown, place, CODE_COLUMNS);
    put_cell(markdown, step->id, CODE_COLUMNS);
    put_cell(markdown, step->summary, CODE_COLUMNS);
    g_string_append_printf(markdown->text, "| %s | %s |\n", from, to);
}

static void put_changes(Markdown *markdown, const Diff *diff)
{
    static const Direction order[] = {DIRECTION_LOOSER,  DIRECTION_MIXED, DIRECTION_STRICTER,
                                      DIRECTION_CHANGED, DIRECTION_FLAKY, DIRECTION_UNKNOWN};
    gboolean is_open = FALSE;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        ARRAY_EACH (const DiffRow, row, diff->rows) {
            if (row->direction != order[i] || row->whole_run || !has_room(markdown))
                continue;
            open_section(
                markdown,
                "Changed decisions\n\n| Change | Scenario | Step | Action | Locked | Now |\n"
                "|---|---|---|---|---|---|",
                &is_open);
            put_change(markdown, diff, row);
        }
    }
}

static void put_check(Markdown *markdown, const LockCheck *check)
{
    put_changes(markdown, check->diff);
    gboolean is_open = FALSE;
    ARRAY_EACH (const LockViolation, violation, check->violations) {
        open_section(markdown, "Why it fails\n", &is_open);
        put_item(markdown, violation->text);
    }
    is_open = FALSE;
    ARRAY_EACH (const FactChange, fact, check->diff->fact_changes) {
        g_autofree char *words = fact_change_describe(fact);
        open_section(markdown, "Around the decisions\n", &is_open);
        put_item(markdown, words);
    }
}

static void put_problems(Markdown *markdown, const Results *results, ResultStatus status)
{
    gboolean is_open = FALSE;
    ARRAY_EACH (const Result, result, results->all) {
        if (result->status != status || !has_room(markdown))
            continue;
        open_section(markdown,
                     status == RESULT_FAIL
                         ? "Failed\n\n| Scenario | Target | Why |\n|---|---|---|"
                         : "Inconclusive\n\n| Scenario | Target | Why |\n|---|---|---|",
                     &is_open);
        put_cell(markdown, result->name, CODE_COLUMNS);
        put_cell(markdown, result->target, CODE_COLUMNS);
        put_cell(markdown, result->reason, REASON_COLUMNS);
        g_string_append(markdown->text, "|\n");
    }
}

static void put_step(Markdown *markdown, const Results *results, const Result *scenario,
                     const StepResult *planned)
{
    put_cell(markdown, scenario->name, CODE_COLUMNS);
    put_cell(markdown, planned->summary, CODE_COLUMNS);
    ARRAY_EACH (const char, target, results->targets) {
        const Result *result = results_find(results, target, scenario->name);
        const StepResult *step = result ? result_step(result, planned->id) : NULL;
        g_autofree char *words = step && !result_completed(result)
                                     ? g_strdup(report_verdict_word(result, step))
                                     : report_describe_step(step);
        g_string_append_printf(markdown->text,
                               step && step_result_fails(step) ? "| **%s** " : "| %s ", words);
    }
    g_string_append(markdown->text, "|\n");
}

static void put_matrix(Markdown *markdown, const Results *results)
{
    g_string_append(markdown->text,
                    "\n<details><summary>Every step</summary>\n\n| Scenario | Action ");
    ARRAY_EACH (const char, target, results->targets) {
        g_autofree char *label = results_label(results, target);
        put_cell(markdown, label, CODE_COLUMNS);
    }
    g_string_append(markdown->text, "|\n|---|---|");
    for (guint i = 0; i < results->targets->len; i++)
        g_string_append(markdown->text, "---|");
    g_string_append_c(markdown->text, '\n');
    g_autoptr(GPtrArray) scenarios = results_first_of_each(results);
    ARRAY_EACH (const Result, scenario, scenarios) {
        ARRAY_EACH (const StepResult, step, scenario->steps) {
            if (has_room(markdown))
                put_step(markdown, results, scenario, step);
        }
    }
    g_string_append(markdown->text, "\n</details>\n");
}

char *markdown_print(const Report *report)
{
    const Results *results = report->results;
    g_autofree char *headline = report_headline(report);
    Markdown markdown = {.text = g_string_new(NULL)};
    g_string_append_printf(markdown.text, "## Gatepost: %s\n", headline);
    put_totals(&markdown, results);
    gboolean is_open = FALSE;
    ARRAY_EACH (const char, gap, results->gaps) {
        open_section(&markdown, "Incomplete\n", &is_open);
        put_item(&markdown, gap);
    }
    if (report->check)
        put_check(&markdown, report->check);
    else
        put_problems(&markdown, results, RESULT_FAIL);
    put_problems(&markdown, results, RESULT_INCONCLUSIVE);
    if (has_room(&markdown))
        put_matrix(&markdown, results);
    if (markdown.cut)
        g_string_append(markdown.text, "\nCut to fit a comment. The HTML report has the rest.\n");
    return g_string_free(markdown.text, FALSE);
}
