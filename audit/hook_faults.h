/* Finds the hooks that never run, and those that object to a call which goes ahead all the same. */
#pragma once

#include "audit/audit.h"

/* Adds to the audit's `faults`. Fails as batcher_run does. */
gboolean hook_faults_find(Audit *audit, GError **error);
