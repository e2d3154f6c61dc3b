/* GitHub's and GitLab's Markdown, short enough for a comment on a pull request. Recorded text is
 * always code, where neither makes links, mentions or quick actions of it. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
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
void markdown_append_code(GString *out, const char *text, int columns)
{
    g_autofree char *line = g_strstrip(text_line(text ? text : "", columns));
    if (!strpbrk(line, "`|\\<[")) {
        if (*line)
            g_string_append_printf(out, "`%s`", line);
        return;
    }
    g_string_append(out, "<code>");
    for (const char *at = line; *at; at++) {
        if (g_ascii_ispunct(*at) && !strchr("-/,=", *at))
            g_string_append_printf(out, "&#%d;", *at);
        else
            g_string_append_c(out, *at);
    }
    g_string_append(out, "</code>");
}

static void put_cell(Markdown *markdown, const char *text, int columns)
{
    g_string_append(markdown->text, "| ");
    markdown_append_code(markdown->text, text, columns);
    g_string_append_c(markdown->text, ' ');
}

static void put_totals(Markdown *markdown, const Results *results)
{
    g_string_append(
        markdown->text,
        "\n| Target | Run with | Pass | Fail | Inconclusive | Skipped | Accepted steps |\n"
        "|---|---|--:|--:|--:|--:|--:|\n");
    ARRAY_EACH (const char, target, results->targets) {
        g_autofree char *label = results_label(results, target);
        g_autofree char *setup = results_describe_setup(results, target);
        Tally tally = results_tally(results, target);
        const guint *counts = tally.statuses;
        put_cell(markdown, label, CODE_COLUMNS);
        put_cell(markdown, setup, CODE_COLUMNS);
        g_string_append_printf(markdown->text, "| %u | %u | %u | %u | %u |\n", counts[RESULT_PASS],
                               counts[RESULT_FAIL], counts[RESULT_INCONCLUSIVE],
                               counts[RESULT_SKIPPED], tally.accepted);
    }
}

static void put_examples(Markdown *markdown, const Finding *finding, gboolean all)
{
    g_autoptr(GPtrArray) examples = finding_examples(finding, all);
    ARRAY_EACH (const FindingStep, step, has_room(markdown) ? examples : NULL) {
        g_string_append(markdown->text, "  - ");
        markdown_append_code(markdown->text, step->subject, REASON_COLUMNS);
        g_string_append(markdown->text, *step->remarks ? " — " : "");
        markdown_append_code(markdown->text, step->remarks, REASON_COLUMNS);
        g_string_append_c(markdown->text, '\n');
    }
    if (examples->len < finding->steps->len)
        g_string_append_printf(markdown->text, "  - and %u more, which the HTML report lists\n",
                               finding->steps->len - examples->len);
}

static void put_finding(Markdown *markdown, const Finding *finding, gboolean all)
{
    g_autofree char *heading = finding_heading(finding);
    g_autofree char *objections = finding_describe_objections(finding);
    g_string_append(markdown->text, "- ");
    if (finding->kind != FINDING_CONTEXT)
        g_string_append_printf(markdown->text, "**%s** ", finding_label(finding->kind));
    markdown_append_code(markdown->text, heading, REASON_COLUMNS);
    g_string_append(markdown->text, finding->target ? " on " : "");
    markdown_append_code(markdown->text, finding->target, CODE_COLUMNS);
    g_string_append_printf(markdown->text, "%s%s\n", objections ? "; " : "",
                           objections ? objections : "");
    ARRAY_EACH (const char, detail, finding->details) {
        g_string_append(markdown->text, "  - ");
        markdown_append_code(markdown->text, detail, REASON_COLUMNS);
        g_string_append_c(markdown->text, '\n');
    }
    put_examples(markdown, finding, all);
}

static void put_findings(Markdown *markdown, const Report *report)
{
    const char *section = NULL;
    ARRAY_EACH (const Finding, finding, has_room(markdown) ? report->findings : NULL) {
        const char *own = finding->kind == FINDING_CONTEXT ? "Around the decisions" : "Findings";
        if (g_strcmp0(own, section) != 0)
            g_string_append_printf(markdown->text, "\n### %s\n\n", own);
        section = own;
        put_finding(markdown, finding, report->lists_all);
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
    put_findings(&markdown, report);
    if (has_room(&markdown))
        put_matrix(&markdown, results);
    if (markdown.cut)
        g_string_append(markdown.text, "\nCut to fit a comment. The HTML report has the rest.\n");
    return g_string_free(markdown.text, FALSE);
}
