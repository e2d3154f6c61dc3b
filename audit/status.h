/* What the runs of an audit show about a guarantee, and what they leave in doubt. */
#pragma once

#include "audit/audit.h"

/* How many of its attempts are in this state. */
guint audit_count(const Audit *audit, const GuaranteeAudit *guarantee, AttemptState state);
/* How many got a verdict, known or not. */
guint audit_count_tried(const Audit *audit, const GuaranteeAudit *guarantee);

GuaranteeStatus audit_status(const Audit *audit, const GuaranteeAudit *guarantee);
/* Why it is inconclusive, or NULL. */
char *audit_find_doubt(const Audit *audit, const GuaranteeAudit *guarantee);

/* Of FoundEntry, borrowed: the allow rules whose programs no route that was tried makes use of. */
GPtrArray *audit_list_untried_rules(const Audit *audit, const GuaranteeAudit *guarantee);

/* What a lock holds of it. */
GuaranteeResult *audit_summarise(const Audit *audit, const GuaranteeAudit *guarantee);
