/* Where a reader of a protocol reports what it saw. */
#pragma once

#include "recorder/call_tracker.h"

typedef struct TapSink TapSink;
struct TapSink {
    void (*event)(TapSink *sink, const Event *event);
    void (*testify)(TapSink *sink, const char *call_id, const Testimony *testimony);
};

/* The sink that is a recording's own tracker, which is borrowed. */
typedef struct {
    TapSink sink;
    CallTracker *tracker;
} TrackerSink;

TrackerSink sink_for_tracker(CallTracker *tracker);

void sink_warn(TapSink *sink, const char *format, ...) G_GNUC_PRINTF(2, 3);
