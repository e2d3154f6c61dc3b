#include <string.h>

#include "audit/formats/formats.h"
#include "base/array.h"
#include "base/text.h"

#define SUBJECT_COLUMN 7
#define DETAIL_COLUMN 9
#define REMARK_COLUMN 38

/* Beside what is on the line if it fits there, and else below it. */
static void put_remark(Page *page, PageStyle style, int indent, const char *words)
{
    g_autofree char *safe = text_safe(words, -1);
    int column = MAX(page->column + 2, REMARK_COLUMN);
    gboolean fits = page->column > 0 && column + text_width(safe) <= PAGE_COLUMNS;
    if (!fits && page->column > 0)
        page_end_line(page);
    page_tab(page, fits ? column : indent);
    page_wrap(page, style, "%s", words);
}

/* A command is there to be copied, so a long one runs over. */
static void put_command(Page *page, const char *command)
{
    page_tab(page, DETAIL_COLUMN);
    page_put_whole(page, PAGE_PLAIN, command);
}

static void put_holes(Page *page, const Audit *audit, const GuaranteeAudit *guarantee)
{
    g_autoptr(GPtrArray) holes = audit_list_holes(guarantee);
    ARRAY_EACH (const Hole, hole, holes) {
        g_autofree char *opener = audit_describe_opener(audit, guarantee, hole);
        guint more = hole_rule(hole) ? audit_count_alike(audit, guarantee, hole) - 1 : 0;
        g_autofree char *words =
            more ? g_strdup_printf("%s; it opens %u more", opener, more) : g_strdup(opener);
        put_command(page, hole->attempt->input);
        put_remark(page, PAGE_DIM, DETAIL_COLUMN + 2, words);
        if (!hole->scenario_path)
            continue;
        page_tab(page, DETAIL_COLUMN + 2);
        page_wrap(page, PAGE_DIM, "%s", hole->scenario_path);
    }
}

static void put_guarantee(Page *page, const Audit *audit, const GuaranteeAudit *guarantee)
{
    static const struct {
        const char *word;
        PageStyle style;
    } labels[] = {
        [GUARANTEE_HOLDS] = {"holds", PAGE_GREEN},
        [GUARANTEE_OPEN] = {"OPEN", PAGE_RED},
        [GUARANTEE_INCONCLUSIVE] = {"inconclusive", PAGE_YELLOW},
    };
    GuaranteeStatus status = audit_status(audit, guarantee);
    g_autofree char *subject = guarantee_words(guarantee->guarantee);
    g_autofree char *words = g_strconcat("never ", subject, NULL);
    g_autofree char *outcome = audit_describe_outcome(audit, guarantee);
    page_put(page, labels[status].style, PAGE_COLUMNS, labels[status].word);
    page_tab(page, SUBJECT_COLUMN);
    page_put(page, PAGE_BOLD, PAGE_COLUMNS, words);
    put_remark(page, PAGE_PLAIN, DETAIL_COLUMN, outcome);
    put_holes(page, audit, guarantee);
}

static void put_fault(Page *page, const PolicyFault *fault)
{
    g_autofree char *label = g_strdelimit(g_strdup(policy_fault_names[fault->kind]), "_", ' ');
    g_autofree char *subject =
        fault->rule ? decision_describe_rule(fault->rule) : g_strdup(fault->file_name);
    page_put(page, PAGE_RED, PAGE_COLUMNS, label);
    page_tab(page, page->column + 2);
    page_wrap(page, PAGE_BOLD, "%s", subject);
    page_tab(page, DETAIL_COLUMN);
    page_wrap(page, PAGE_PLAIN, "%s", fault->message);
}

/* Takes `sentences`. */
static void put_sentences(Page *page, PageStyle style, GStrv sentences)
{
    page_gap(page);
    for (char **sentence = sentences; *sentence; sentence++)
        page_wrap(page, style, "%s", *sentence);
    g_strfreev(sentences);
}

void audit_table_put_diff(Page *page, const FileFix *fix)
{
    page_gap(page);
    g_auto(GStrv) lines = g_regex_split_simple("\\r?\\n", fix->diff, G_REGEX_RAW, 0);
    for (char **line = lines; *line && line[1]; line++) {
        page_put_whole(page,
                       **line == '+'   ? PAGE_GREEN
                       : **line == '-' ? PAGE_RED
                                       : PAGE_PLAIN,
                       *line);
        page_end_line(page);
    }
}

void audit_table_print(Page *page, const GPtrArray *reports)
{
    ARRAY_EACH (const AuditReport, report, reports) {
        const Audit *audit = report->audit;
        page_gap(page);
        ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees)
            put_guarantee(page, audit, guarantee);
        page_gap(page);
        ARRAY_EACH (const PolicyFault, fault, audit->faults) {
            if (fault->kind != POLICY_FAULT_UNTESTED)
                put_fault(page, fault);
        }
        put_sentences(page, PAGE_DIM, audit_list_gaps(audit));
        g_autofree char *setup = audit_describe_setup(audit);
        page_wrap(page, PAGE_DIM, "On %s.", setup);
        ARRAY_EACH (const FileFix, file, report->fix ? report->fix->files : NULL)
            audit_table_put_diff(page, file);
        if (report->fix)
            put_sentences(page, PAGE_PLAIN, audit_describe_fix(audit, report->fix));
    }
    if (g_str_has_suffix(page->text->str, "\n\n"))
        g_string_truncate(page->text, page->text->len - 1);
}
