/* Reads an OpenTelemetry export of logs (OTLP over HTTP), as JSON or as Protocol Buffers. In JSON
 * it may be one of spans, each of which reads as a record. */
#pragma once

#include "base/json.h"

/* An array with one object for each log record: its text, whole-number and boolean attributes, and
 * `time_ms` where it has a time. A damaged body gives the records before the damage. */
cJSON *otlp_read_logs(GBytes *body);
