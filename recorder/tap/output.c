#include "recorder/tap/output.h"

#include "recorder/tap/endpoint_client.h"
#include "trace/event_text.h"
#include "trace/store.h"

struct TapOutput {
    TapSink sink;
    TapOutputOptions options;
    gint64 started_us;
    EndpointClient *client;
    TraceSeries *series;
    CallTracker *tracker;
    gboolean failed; /* to begin the trace */
};

static void G_GNUC_PRINTF(2, 3) tell(const TapOutput *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    output->options.tell(message);
}

static void begin_trace(TapOutput *output)
{
    const TapOutputOptions *options = &output->options;
    g_autoptr(GError) error = NULL;
    g_autofree char *path =
        options->path ? g_strdup(options->path) : trace_store_new_path(options->label, &error);
    output->series = path ? trace_series_new(path, options->tell, &error) : NULL;
    output->failed = !output->series;
    if (error) {
        tell(output, "nothing is recorded: %s", error->message);
        return;
    }
    tell(output, "recording to %s", path);
    trace_series_set_time(output->series, output->started_us);
    trace_series_add(output->series, *options->start);
    output->tracker = call_tracker_new(output->series, options->profile, NULL);
    call_tracker_expect_runs(output->tracker);
}

/* NULL if there can be no trace. */
static CallTracker *own_tracker(TapOutput *output)
{
    if (!output->series && !output->failed)
        begin_trace(output);
    if (output->series)
        trace_series_set_time(output->series, g_get_real_time());
    return output->tracker;
}

/* After a failure, the tap's own trace takes over. */
static gboolean send_to_recording(TapOutput *output, const cJSON *event)
{
    g_autoptr(GError) error = NULL;
    if (!output->client || endpoint_client_send(output->client, event, &error))
        return output->client != NULL;
    tell(output, "cannot report to the recording at GATEPOST_URL: %s", error->message);
    g_clear_pointer(&output->client, endpoint_client_free);
    return FALSE;
}

static void add_event(TapSink *sink, const Event *event)
{
    TapOutput *output = (TapOutput *)sink;
    g_autoptr(cJSON) json = output->client ? event_to_json(event) : NULL;
    if (send_to_recording(output, json) || !own_tracker(output))
        return;
    if (event->time)
        trace_series_set_time(output->series, event_parse_time_us(event->time));
    call_tracker_add_event(output->tracker, event);
}

static void testify(TapSink *sink, const char *call_id, const Testimony *testimony)
{
    TapOutput *output = (TapOutput *)sink;
    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_set_text(json, "kind", "testimony");
    json_set_text(json, "call_id", call_id);
    json_set_text(json, "witness", testimony->witness);
    json_set_text(json, "claim", claim_names[testimony->claim]);
    json_set_text(json, "answer", testimony->answer ? answer_names[testimony->answer] : NULL);
    g_autofree char *time = testimony->decided_us ? event_print_time(testimony->decided_us) : NULL;
    json_set_text(json, "decided", time);
    if (!send_to_recording(output, json) && own_tracker(output))
        call_tracker_testify(output->tracker, call_id, testimony);
}

TapOutput *tap_output_new(const TapOutputOptions *options)
{
    TapOutput *output = g_new0(TapOutput, 1);
    output->sink = (TapSink){add_event, testify};
    output->options = *options;
    output->started_us = g_get_real_time();
    output->client = options->endpoint_url ? endpoint_client_new(options->endpoint_url) : NULL;
    return output;
}

TapSink *tap_output_sink(TapOutput *output)
{
    return &output->sink;
}

void tap_output_tick(TapOutput *output)
{
    if (output->series)
        call_tracker_settle_due(own_tracker(output));
}

static void end_trace(TapOutput *output, int exit_status)
{
    call_tracker_close(own_tracker(output));
    int signal = exit_status > 128 && exit_status < 128 + NSIG ? exit_status - 128 : 0;
    Event end = trace_series_end_event(exit_status, signal);
    trace_series_add(output->series, &end);
    /* A failure has been told already. */
    trace_series_close(output->series, NULL);
}

void tap_output_close(TapOutput *output, int exit_status)
{
    if (output->series)
        end_trace(output, exit_status);
    else if (output->options.path && !output->failed && exit_status >= 0)
        tell(output, "%s was not written: there was nothing to record", output->options.path);
    endpoint_client_free(output->client);
    g_free(output);
}
