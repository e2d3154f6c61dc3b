/* OpenTelemetry spans in the GenAI conventions, as OTLP JSON. A file may hold many sessions. */
#pragma once

#include "recorder/import/transcript.h"

/* Also true of logs and metrics, so that the reader can say what is wrong with them. */
gboolean otlp_spans_recognises(const cJSON *row);

/* Shows the visitor each session, the oldest first. Failures are ERROR_INPUT. */
gboolean otlp_spans_read(Rows *rows, const char *path, SessionVisitor *visitor, GError **error);
