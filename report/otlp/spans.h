/* A trace as OpenTelemetry spans (docs/reports.md). */
#pragma once

#include "trace/reader.h"

/* Reads to the end, and returns an ExportTraceServiceRequest in OTLP's JSON. A trace always gets
 * the same ids, so a backend can tell one that is sent twice. */
cJSON *spans_from_trace(TraceReader *reader, gboolean with_content);
