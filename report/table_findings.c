#include "base/array.h"
#include "base/text.h"
#include "report/table.h"

#define MIN_INDENT 10
#define REMARKS_COLUMN 44
#define MAX_COMMAND_COLUMNS 200

static PageStyle label_style(const Finding *finding)
{
    if (finding_status(finding) == RESULT_FAIL)
        return PAGE_RED;
    if (finding->kind == FINDING_STRICTER)
        return PAGE_GREEN;
    return finding_status(finding) == RESULT_PASS ? PAGE_BOLD : PAGE_YELLOW;
}

static void put_step(Page *page, int indent, const FindingStep *step)
{
    g_autofree char *subject =
        text_line(step->subject, page->lists_all ? G_MAXINT : MAX_COMMAND_COLUMNS);
    int column = MAX(REMARKS_COLUMN, indent + text_width(subject) + 2);
    g_autofree char *remarks = text_safe(step->remarks, -1);
    page_tab(page, indent);
    if (*remarks && column + text_width(remarks) <= PAGE_COLUMNS) {
        page_put(page, PAGE_PLAIN, PAGE_COLUMNS, subject);
    } else {
        page_wrap(page, PAGE_PLAIN, "%s", subject);
        column = indent + 2;
    }
    if (*remarks) {
        page_tab(page, column);
        page_wrap(page, PAGE_DIM, "%s", remarks);
    }
}

static void put_finding(Page *page, int indent, const Finding *finding)
{
    const char *label = finding_label(finding->kind);
    g_autofree char *loud = g_ascii_strup(label, -1);
    g_autofree char *heading = finding_heading(finding);
    g_autofree char *objections = finding_describe_objections(finding);
    page_gap(page);
    page_put(page, label_style(finding), indent, finding->kind <= FINDING_MIXED ? loud : label);
    page_tab(page, indent);
    page_wrap(page, PAGE_BOLD, "%s", heading);
    if (finding->target) {
        page_tab(page, indent);
        page_wrap(page, PAGE_PLAIN, "on %s%s%s", finding->target, objections ? "; " : "",
                  objections ? objections : "");
    }
    ARRAY_EACH (const char, detail, finding->details) {
        page_tab(page, indent);
        page_wrap(page, PAGE_PLAIN, "%s", detail);
    }
    g_autoptr(GPtrArray) examples = finding_examples(finding, page->lists_all);
    ARRAY_EACH (const FindingStep, step, examples)
        put_step(page, indent + 2, step);
    if (examples->len < finding->steps->len) {
        page_tab(page, indent + 2);
        page_wrap(page, PAGE_DIM, "and %u more; --all lists them",
                  finding->steps->len - examples->len);
    }
}

static void put_context(Page *page, const Finding *finding)
{
    g_autoptr(GString) line = g_string_new(finding->title);
    if (finding->target)
        g_string_append_printf(line, ", on %s", finding->target);
    g_autofree char *objections = finding_describe_objections(finding);
    if (objections)
        g_string_append_printf(line, "; %s", objections);
    page_tab(page, 2);
    page_wrap(page, objections ? PAGE_RED : PAGE_PLAIN, "%s", line->str);
}

void table_findings(Page *page, const GPtrArray *findings)
{
    int indent = MIN_INDENT;
    ARRAY_EACH (const Finding, finding, findings)
        indent = MAX(indent, text_width(finding_label(finding->kind)) + 2);
    gboolean in_context = FALSE;
    ARRAY_EACH (const Finding, finding, findings) {
        if (finding->kind != FINDING_CONTEXT) {
            put_finding(page, indent, finding);
            continue;
        }
        if (!in_context) {
            page_gap(page);
            page_wrap(page, PAGE_BOLD, "Around the decisions");
        }
        in_context = TRUE;
        put_context(page, finding);
    }
}
