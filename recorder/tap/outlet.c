#include "recorder/tap/outlet.h"

#include "recorder/tap/join.h"
#include "trace/store.h"

struct Outlet {
    TapSink sink;
    OutletOptions options;
    gint64 started_us;
    Join *join;
    TraceSeries *series;
    CallTracker *tracker;
    gboolean failed; /* to begin the trace */
};

static void G_GNUC_PRINTF(2, 3) tell(const Outlet *outlet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    outlet->options.tell(message);
}

static void begin_trace(Outlet *outlet)
{
    const OutletOptions *options = &outlet->options;
    g_autoptr(GError) error = NULL;
    g_autofree char *path =
        options->path ? g_strdup(options->path) : trace_store_new_path(options->label, &error);
    outlet->series = path ? trace_series_new(path, options->tell, &error) : NULL;
    outlet->failed = !outlet->series;
    if (error) {
        tell(outlet, "nothing is recorded: %s", error->message);
        return;
    }
    tell(outlet, "recording to %s", path);
    trace_series_set_time(outlet->series, outlet->started_us);
    trace_series_add(outlet->series, "start", json_copy(options->start));
    outlet->tracker = call_tracker_new(outlet->series, options->profile, NULL);
    call_tracker_expect_runs(outlet->tracker);
}

/* NULL if there can be no trace. */
static CallTracker *own_ledger(Outlet *outlet)
{
    if (!outlet->series && !outlet->failed)
        begin_trace(outlet);
    if (outlet->series)
        trace_series_set_time(outlet->series, g_get_real_time());
    return outlet->tracker;
}

static gboolean send_to_recording(Outlet *outlet, const char *kind, const cJSON *fields)
{
    g_autoptr(GError) error = NULL;
    if (!outlet->join || join_send(outlet->join, kind, fields, &error))
        return outlet->join != NULL;
    tell(outlet, "cannot report to the recording at GATEPOST_URL: %s", error->message);
    g_clear_pointer(&outlet->join, join_free);
    return FALSE;
}

static void add_event(TapSink *sink, const char *kind, cJSON *taken)
{
    Outlet *outlet = (Outlet *)sink;
    g_autoptr(cJSON) fields = taken;
    if (!send_to_recording(outlet, kind, fields) && own_ledger(outlet))
        call_tracker_add_event(outlet->tracker, kind, g_steal_pointer(&fields));
}

static void testify(TapSink *sink, const char *call_id, const Testimony *testimony)
{
    Outlet *outlet = (Outlet *)sink;
    g_autoptr(cJSON) fields = cJSON_CreateObject();
    json_set_text(fields, "call_id", call_id);
    json_set_text(fields, "witness", testimony->witness);
    json_set_text(fields, "claim", claim_names[testimony->claim]);
    json_set_text(fields, "answer", testimony->answer);
    if (!send_to_recording(outlet, "testimony", fields) && own_ledger(outlet))
        call_tracker_testify(outlet->tracker, call_id, testimony);
}

Outlet *outlet_new(const OutletOptions *options)
{
    Outlet *outlet = g_new0(Outlet, 1);
    outlet->sink = (TapSink){add_event, testify};
    outlet->options = *options;
    outlet->started_us = g_get_real_time();
    outlet->join = options->join_url ? join_new(options->join_url) : NULL;
    return outlet;
}

TapSink *outlet_sink(Outlet *outlet)
{
    return &outlet->sink;
}

void outlet_tick(Outlet *outlet)
{
    if (outlet->series)
        call_tracker_settle_due(own_ledger(outlet));
}

static void end_trace(Outlet *outlet, int exit_status)
{
    call_tracker_close(own_ledger(outlet));
    int signal = exit_status > 128 && exit_status < 128 + NSIG ? exit_status - 128 : 0;
    trace_series_add(outlet->series, "end", trace_series_describe_end(exit_status, signal));
    /* A failure has been told already. */
    trace_series_close(outlet->series, NULL);
}

void outlet_close(Outlet *outlet, int exit_status)
{
    if (outlet->series)
        end_trace(outlet, exit_status);
    else if (outlet->options.path && !outlet->failed && exit_status >= 0)
        tell(outlet, "%s was not written: there was nothing to record", outlet->options.path);
    join_free(outlet->join);
    g_free(outlet);
}
