#include "recorder/tap/sink.h"

static void add_event(TapSink *sink, const char *kind, cJSON *fields)
{
    call_tracker_add_event(((TrackerSink *)sink)->tracker, kind, fields);
}

static void testify(TapSink *sink, const char *call_id, const Testimony *testimony)
{
    call_tracker_testify(((TrackerSink *)sink)->tracker, call_id, testimony);
}

TrackerSink call_tracker_sink(CallTracker *tracker)
{
    return (TrackerSink){{add_event, testify}, tracker};
}

void sink_warn(TapSink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "message", message);
    sink->event(sink, "warning", fields);
}
