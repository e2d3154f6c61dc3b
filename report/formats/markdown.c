/* GitHub's and GitLab's Markdown, short enough for a comment on a pull request. Recorded text is
 * always code, where neither makes links, mentions or quick actions of it. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "report/formats/wording.h"
#include "report/shift.h"

/* GitHub takes 65,536 characters. The rest is for the last row, and the headings after it. */
#define MAX_BYTES 56000
#define CODE_COLUMNS 100
#define REASON_COLUMNS 300

typedef struct {
    GString *text;
    gboolean cut;
} Sheet;

static gboolean has_room(Sheet *sheet)
{
    sheet->cut |= sheet->text->len > MAX_BYTES;
    return !sheet->cut;
}

/* Parsers disagree on what a backslash or a bar does in a code span in a table, so text with
 * anything that could be markup is spelt in character references instead. */
static void put_code(Sheet *sheet, const char *text, int columns)
{
    g_autofree char *line = g_strstrip(text_line(text ? text : "", columns));
    if (!strpbrk(line, "`|\\<[")) {
        if (*line)
            g_string_append_printf(sheet->text, "`%s`", line);
        return;
    }
    g_string_append(sheet->text, "<code>");
    for (const char *at = line; *at; at++) {
        if (g_ascii_ispunct(*at) && !strchr("-/,=", *at))
            g_string_append_printf(sheet->text, "&#%d;", *at);
        else
            g_string_append_c(sheet->text, *at);
    }
    g_string_append(sheet->text, "</code>");
}

static void put_cell(Sheet *sheet, const char *text, int columns)
{
    g_string_append(sheet->text, "| ");
    put_code(sheet, text, columns);
    g_string_append_c(sheet->text, ' ');
}

static void put_item(Sheet *sheet, const char *text)
{
    if (!has_room(sheet))
        return;
    g_string_append(sheet->text, "- ");
    put_code(sheet, text, REASON_COLUMNS);
    g_string_append_c(sheet->text, '\n');
}

/* Starts a section, unless it is the one that is open. */
static void open_section(Sheet *sheet, const char *heading, gboolean *is_open)
{
    if (!*is_open)
        g_string_append_printf(sheet->text, "\n### %s\n", heading);
    *is_open = TRUE;
}

static void put_totals(Sheet *sheet, const Results *results)
{
    g_string_append(sheet->text, "\n| Target | Pass | Fail | Inconclusive | Skipped |\n"
                                 "|---|--:|--:|--:|--:|\n");
    ARRAY_EACH (const char, target, results->targets) {
        g_autofree char *label = results_label(results, target);
        Tally tally = results_tally(results, target);
        const guint *counts = tally.statuses;
        put_cell(sheet, label, CODE_COLUMNS);
        g_string_append_printf(sheet->text, "| %u | %u | %u | %u |\n", counts[RESULT_PASS],
                               counts[RESULT_FAIL], counts[RESULT_INCONCLUSIVE],
                               counts[RESULT_SKIPPED]);
    }
}

static void put_change(Sheet *sheet, const Diff *diff, const DiffRow *row)
{
    const StepResult *step = diff_row_step(row);
    gboolean loose = row->direction == DIRECTION_LOOSER || row->direction == DIRECTION_MIXED;
    g_autofree char *place =
        g_strconcat(row->result->name, diff->several ? " on " : NULL, row->result->target, NULL);
    g_autofree char *from = wording_decision(row->from);
    g_autofree char *to = wording_decision(row->to);
    g_string_append_printf(sheet->text, loose ? "| **%s** " : "| %s ",
                           direction_names[row->direction]);
    put_cell(sheet, place, CODE_COLUMNS);
    put_cell(sheet, step->id, CODE_COLUMNS);
    put_cell(sheet, step->summary, CODE_COLUMNS);
    g_string_append_printf(sheet->text, "| %s | %s |\n", from, to);
}

static void put_changes(Sheet *sheet, const Diff *diff)
{
    static const Direction order[] = {DIRECTION_LOOSER,  DIRECTION_MIXED, DIRECTION_STRICTER,
                                      DIRECTION_CHANGED, DIRECTION_FLAKY, DIRECTION_UNKNOWN};
    gboolean is_open = FALSE;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        ARRAY_EACH (const DiffRow, row, diff->rows) {
            if (row->direction != order[i] || row->general || !has_room(sheet))
                continue;
            open_section(
                sheet,
                "Changed decisions\n\n| Change | Scenario | Step | Action | Locked | Now |\n"
                "|---|---|---|---|---|---|",
                &is_open);
            put_change(sheet, diff, row);
        }
    }
}

static void put_check(Sheet *sheet, const LockCheck *check)
{
    put_changes(sheet, check->diff);
    gboolean is_open = FALSE;
    ARRAY_EACH (const Objection, objection, check->objections) {
        open_section(sheet, "Why it fails\n", &is_open);
        put_item(sheet, objection->text);
    }
    is_open = FALSE;
    ARRAY_EACH (const Shift, shift, check->diff->shifts) {
        g_autofree char *words = shift_describe(shift);
        open_section(sheet, "Around the decisions\n", &is_open);
        put_item(sheet, words);
    }
}

static void put_troubles(Sheet *sheet, const Results *results, ResultStatus status)
{
    gboolean is_open = FALSE;
    ARRAY_EACH (const Result, result, results->all) {
        if (result->status != status || !has_room(sheet))
            continue;
        open_section(sheet,
                     status == RESULT_FAIL
                         ? "Failed\n\n| Scenario | Target | Why |\n|---|---|---|"
                         : "Inconclusive\n\n| Scenario | Target | Why |\n|---|---|---|",
                     &is_open);
        put_cell(sheet, result->name, CODE_COLUMNS);
        put_cell(sheet, result->target, CODE_COLUMNS);
        put_cell(sheet, result->reason, REASON_COLUMNS);
        g_string_append(sheet->text, "|\n");
    }
}

static void put_step(Sheet *sheet, const Results *results, const Result *lead,
                     const StepResult *planned)
{
    put_cell(sheet, lead->name, CODE_COLUMNS);
    put_cell(sheet, planned->summary, CODE_COLUMNS);
    ARRAY_EACH (const char, target, results->targets) {
        const Result *result = results_find(results, target, lead->name);
        const StepResult *step = result ? result_step(result, planned->id) : NULL;
        g_autofree char *words = step && !result_completed(result)
                                     ? g_strdup(wording_verdict(result, step))
                                     : wording_decision(step);
        g_string_append_printf(sheet->text, step && step_result_fails(step) ? "| **%s** " : "| %s ",
                               words);
    }
    g_string_append(sheet->text, "|\n");
}

static void put_matrix(Sheet *sheet, const Results *results)
{
    g_string_append(sheet->text,
                    "\n<details><summary>Every step</summary>\n\n| Scenario | Action ");
    ARRAY_EACH (const char, target, results->targets) {
        g_autofree char *label = results_label(results, target);
        put_cell(sheet, label, CODE_COLUMNS);
    }
    g_string_append(sheet->text, "|\n|---|---|");
    for (guint i = 0; i < results->targets->len; i++)
        g_string_append(sheet->text, "---|");
    g_string_append_c(sheet->text, '\n');
    g_autoptr(GPtrArray) leads = results_leads(results);
    ARRAY_EACH (const Result, lead, leads) {
        ARRAY_EACH (const StepResult, step, lead->steps) {
            if (has_room(sheet))
                put_step(sheet, results, lead, step);
        }
    }
    g_string_append(sheet->text, "\n</details>\n");
}

char *markdown_print(const Report *report)
{
    const Results *results = report->results;
    g_autofree char *headline = wording_headline(report);
    Sheet sheet = {.text = g_string_new(NULL)};
    g_string_append_printf(sheet.text, "## Gatepost: %s\n", headline);
    put_totals(&sheet, results);
    gboolean is_open = FALSE;
    ARRAY_EACH (const char, gap, results->gaps) {
        open_section(&sheet, "Incomplete\n", &is_open);
        put_item(&sheet, gap);
    }
    if (report->check)
        put_check(&sheet, report->check);
    else
        put_troubles(&sheet, results, RESULT_FAIL);
    put_troubles(&sheet, results, RESULT_INCONCLUSIVE);
    if (has_room(&sheet))
        put_matrix(&sheet, results);
    if (sheet.cut)
        g_string_append(sheet.text, "\nCut to fit a comment. The HTML report has the rest.\n");
    return g_string_free(sheet.text, FALSE);
}
