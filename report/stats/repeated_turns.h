/* One turn may be in several traces: in a copy, in a session and its fork, in two imports, or in a
 * recording and the import of its transcript. */
#pragma once

#include "report/stats/trace_usage.h"

/* Sets `is_repeat` on all but one of each turn and call in a list of TraceUsage. A recording knows
 * more than an import, so its turns are the ones that stay. */
void repeated_turns_mark(const GPtrArray *usages);
