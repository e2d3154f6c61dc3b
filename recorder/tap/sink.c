#include "recorder/tap/sink.h"

static void add_event(TapSink *sink, const Event *event)
{
    call_tracker_add_event(((TrackerSink *)sink)->tracker, event);
}

static void testify(TapSink *sink, const char *call_id, const Testimony *testimony)
{
    call_tracker_testify(((TrackerSink *)sink)->tracker, call_id, testimony);
}

TrackerSink sink_for_tracker(CallTracker *tracker)
{
    return (TrackerSink){{add_event, testify}, tracker};
}

void sink_warn(TapSink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sink->event(sink, &(Event){.kind = EVENT_WARNING, .warning.message = message});
}
