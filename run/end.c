#include "run/end.h"

void run_end_set_outcome(RunEnd *end, EventOutcome outcome, const char *reason)
{
    if (end->outcome != EVENT_OUTCOME_COMPLETED)
        return;
    end->outcome = outcome;
    end->reason = g_strdup(reason);
}

void run_end_clear(RunEnd *end)
{
    g_clear_pointer(&end->reason, g_free);
    g_clear_pointer(&end->session_id, g_free);
    g_clear_pointer(&end->withheld, g_strfreev);
}
