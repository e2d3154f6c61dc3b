/* How the time from a call to its result divides between the person and the tool. */
#pragma once

#include "report/stats/trace_usage.h"

typedef struct {
    Interval wait; /* for the person's answer */
    Interval run;
    gboolean may_hold_wait; /* the person may have been asked during `run`, at a time not known */
    gboolean lacks_end;     /* it may have run, and the trace does not say until when */
} CallTimes;

/* For the call at this position in the trace's list. */
CallTimes call_times_find(const TraceUsage *usage, guint position);
