/* A recording as the recorder writes it: one trace, or a series of them in which each can be read
 * alone (docs/traces.md). A failure is kept for the end and never stops the work. */
#pragma once

#include "trace/event.h"

typedef struct TraceSeries TraceSeries;

/* After a fault the recording goes on in a new trace, as soon as one can be written, and `tell`
 * hears of both. Where `tell` is NULL nobody would learn of that trace, so the recording stops. */
TraceSeries *trace_series_new(const char *path, void (*tell)(const char *message), GError **error);

/* Later traces get names of their own in the store, rather than names made from the first one's.
 * `label` is borrowed. */
void trace_series_continue_in_store(TraceSeries *series, const char *label);

/* The real path of the latest trace. Borrowed; its text changes when another is begun. */
const char *trace_series_path(const TraceSeries *series);

/* As trace_writer_expect_little. */
void trace_series_expect_little(TraceSeries *series);
/* As trace_writer_learn_headers. */
void trace_series_learn_headers(TraceSeries *series, const cJSON *headers);

/* The time of the events that follow, as from g_get_real_time. */
void trace_series_set_time(TraceSeries *series, gint64 time_us);
gint64 trace_series_time(const TraceSeries *series);

void trace_series_add(TraceSeries *series, const Event *event);
void trace_series_add_exchange(TraceSeries *series, const Event *event, GBytes *request,
                               GBytes *response);
void trace_series_warn(TraceSeries *series, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A warning that something is missing here, which makes the trace `incomplete`. */
void trace_series_warn_of_loss(TraceSeries *series, const char *message);

/* The events between these two calls are written together at the second, which takes less room. */
void trace_series_hold(TraceSeries *series);
void trace_series_release(TraceSeries *series);

typedef struct {
    gint64 began_us;  /* when the open trace did; 0 while none is open */
    gint64 bytes;     /* its size */
    gboolean moved;   /* it is no longer where it was begun */
    gint64 exchanges; /* how many the series was given in all */
} TraceSeriesStatus;

TraceSeriesStatus trace_series_status(const TraceSeries *series);
/* Ends the open trace, if any. The next event begins another. */
void trace_series_end_trace(TraceSeries *series, const char *reason);

/* Frees the series. Fails if any write did, and then also says where the recording went on, or
 * what was lost if it did not: the `end` event is the last try at a new trace. Without `error`,
 * `tell` hears of that loss. */
gboolean trace_series_close(TraceSeries *series, GError **error);

/* The `end` event of a command. `signal` is the one that ended it, or 0. */
Event trace_series_end_event(int exit_status, int signal);
