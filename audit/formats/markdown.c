/* For a job's summary or a comment on a pull request. Whatever may hold the user's text is code. */
#include <string.h>

#include "audit/formats/formats.h"
#include "base/array.h"
#include "base/text.h"
#include "report/formats/formats.h"

#define CODE_COLUMNS 600

/* Takes `text`. */
static void put_code(GString *out, const char *before, char *text, const char *after)
{
    g_string_append(out, before);
    markdown_append_code(out, text, CODE_COLUMNS);
    g_string_append(out, after);
    g_free(text);
}

static void put_guarantee(GString *out, const Audit *audit, const GuaranteeAudit *guarantee)
{
    g_string_append_printf(out, "- **%s**", guarantee_status_names[audit_status(audit, guarantee)]);
    put_code(out, " never ", guarantee_words(guarantee->guarantee), ": ");
    put_code(out, "", audit_describe_outcome(audit, guarantee), "\n");
    g_autoptr(GPtrArray) holes = audit_list_holes(guarantee);
    ARRAY_EACH (const Hole, hole, holes) {
        put_code(out, "  - ", g_strdup(hole->attempt->input), " — ");
        put_code(out, "", audit_describe_opener(audit, guarantee, hole), "\n");
    }
}

/* Takes `sentences`. */
static void put_sentences(GString *out, GStrv sentences)
{
    for (char **sentence = sentences; *sentence; sentence++)
        put_code(out, "\n", g_strdup(*sentence), "\n");
    g_strfreev(sentences);
}

/* The fence is longer than any in the diff, which so cannot close it. */
static void put_diff(GString *out, const FileFix *file)
{
    g_autofree char *safe = text_safe(file->diff, -1);
    size_t longest = 0;
    for (const char *at = safe; *at; at++)
        longest = MAX(longest, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest + 3, '`');
    g_string_append_printf(out, "\n%sdiff\n%s%s\n", fence, safe, fence);
}

char *audit_markdown_print(const GPtrArray *reports)
{
    GString *out = g_string_new("## Gatepost audit\n");
    ARRAY_EACH (const AuditReport, report, reports) {
        const Audit *audit = report->audit;
        put_code(out, "\n### ", audit_describe_setup(audit), "\n\n");
        ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees)
            put_guarantee(out, audit, guarantee);
        ARRAY_EACH (const PolicyFault, fault, audit->faults) {
            if (fault->kind == POLICY_FAULT_UNTESTED)
                continue;
            g_string_append_printf(out, "- **%s**", policy_fault_names[fault->kind]);
            put_code(out, " ",
                     fault->rule ? decision_describe_rule(fault->rule) : g_strdup(fault->file_name),
                     ": ");
            put_code(out, "", g_strdup(fault->message), "\n");
        }
        put_sentences(out, audit_list_gaps(audit));
        ARRAY_EACH (const FileFix, file, report->fix ? report->fix->files : NULL)
            put_diff(out, file);
        if (report->fix)
            put_sentences(out, audit_describe_fix(audit, report->fix));
    }
    return g_string_free(out, FALSE);
}
