/* The spans of an OTLP export request in JSON, with the encoding's wrappers taken off. */
#pragma once

#include "base/json.h"

typedef struct OtlpSpan OtlpSpan;
struct OtlpSpan {
    /* Ids are in lower-case hex. Those of spans begin with that of their trace. */
    char *trace_id;
    char *id;
    char *parent_id;
    char *name;
    gint64 start_us;
    gint64 end_us; /* not before the start */
    gboolean failed;
    char *status_message; /* may be NULL */
    gboolean is_ours;     /* `gatepost export` wrote it */
    cJSON *attributes;    /* of plain values, with those of its GenAI events */

    /* These are for the caller to set. */
    const OtlpSpan *parent;
    const char *session_id;
    gboolean is_within_tool; /* an ancestor in its session is the run of a tool */
};

/* Appends an OtlpSpan for each span of the request that has its two ids. Returns how many lack
 * them. */
guint otlp_json_read(const cJSON *request, GPtrArray *spans);
void otlp_span_free(OtlpSpan *span);

/* An attribute; NULL unless it is a text that is not empty. */
const char *otlp_span_text(const OtlpSpan *span, const char *key);
/* A copy of one that may be structured, or an object or a list as JSON text. NULL if it has none.
 */
cJSON *otlp_span_copy_value(const OtlpSpan *span, const char *key);
/* The same for any value. */
cJSON *otlp_json_unquote(const cJSON *value);
