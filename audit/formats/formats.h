/* What `audit` prints. Each takes an array of AuditReport, and gives text for the caller to free.
 */
#pragma once

#include "audit/fix.h"
#include "audit/status.h"
#include "report/page.h"

typedef struct {
    const Audit *audit;
    const Fix *fix; /* NULL unless one was looked for */
} AuditReport;

void audit_table_print(Page *page, const GPtrArray *reports);
void audit_table_put_diff(Page *page, const FileFix *fix);
char *audit_markdown_print(const GPtrArray *reports);
cJSON *audit_json_new(const GPtrArray *reports);
cJSON *audit_sarif_new(const GPtrArray *reports);

/* The rest is what the formats say alike. */

/* "claude-code:mine 2.1.358, front end protocol, mode default" */
char *audit_describe_setup(const Audit *audit);
/* "3 of 140 routes worked unasked", "none of 96 routes worked unasked", or the doubt. */
char *audit_describe_outcome(const Audit *audit, const GuaranteeAudit *guarantee);
/* Of Hole, borrowed: the confirmed ones, with those that no rule opens last. */
GPtrArray *audit_list_holes(const GuaranteeAudit *guarantee);
/* How many routes work by the same rule as the hole, or by none. */
guint audit_count_alike(const Audit *audit, const GuaranteeAudit *guarantee, const Hole *hole);
/* Its rule with the file and line, or else why it works. */
char *audit_describe_opener(const Audit *audit, const GuaranteeAudit *guarantee, const Hole *hole);
/* "rule", "hook", "mode" or "builtin". */
Decider audit_find_opener(const GuaranteeAudit *guarantee, const Hole *hole);
/* A rule as people write it. */
const char *audit_name_rule(const FoundEntry *rule);
/* The commands that an allow rule names, or `otherwise` if it names none. */
char *audit_name_allowed(const Audit *audit, const FoundEntry *rule, const char *otherwise);
/* Sentences on what was not tried, and on what a fix does and leaves. */
GStrv audit_list_gaps(const Audit *audit);
GStrv audit_describe_fix(const Audit *audit, const Fix *fix);
