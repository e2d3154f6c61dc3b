/* Finds the rules that do not do what they say, and the files that are not in force. */
#pragma once

#include "audit/audit.h"

/* Adds to the audit's `faults`. Fails as batcher_run does. */
gboolean rule_faults_find(Audit *audit, GError **error);
