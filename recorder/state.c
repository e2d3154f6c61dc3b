/* When a recording that lasts for months goes on to its next trace. The change waits for a pause in
 * the work, so that a turn and its calls stay together, but not for long. */
#include "recorder/state.h"

#define MAX_WAIT_US (10 * G_TIME_SPAN_MINUTE)

static gint64 local_day(gint64 time_us)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(time_us / G_USEC_PER_SEC);
    return (time_us + g_date_time_get_utc_offset(time)) / G_TIME_SPAN_DAY;
}

/* Why the open trace should end now, or NULL. */
static const char *find_reason_to_end(const RecorderState *state, gint64 time_us)
{
    TraceSeriesStatus trace = trace_series_status(state->series);
    if (!trace.began_us)
        return NULL;
    if (trace.moved)
        return "the trace was moved";
    gint64 day = local_day(trace.began_us);
    gboolean is_full = trace.bytes >= state->max_trace_bytes;
    if (!is_full && local_day(time_us) <= day)
        return NULL;
    gboolean is_overdue =
        trace.bytes >= 2 * state->max_trace_bytes || local_day(time_us - MAX_WAIT_US) > day;
    if (!is_overdue && (state->exchanges > trace.exchanges ||
                        call_tracker_is_waiting(state->tracker, time_us - MAX_WAIT_US)))
        return NULL;
    return is_full ? "the trace reached its size" : "the day ended";
}

RecorderState *recorder_state_at(RecorderState *state, gint64 time_us)
{
    trace_series_set_time(state->series, time_us);
    const char *reason = state->max_trace_bytes ? find_reason_to_end(state, time_us) : NULL;
    if (reason) {
        call_tracker_settle_returned(state->tracker);
        trace_series_end_trace(state->series, reason);
    }
    return state;
}
