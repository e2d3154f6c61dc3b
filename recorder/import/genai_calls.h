/* Joins what the spans of one session say of each tool call: the reply that made it, the span of
 * its run, and the later request that holds its result. Any of them may be missing. */
#pragma once

#include "recorder/import/genai.h"

typedef struct {
    char *id;
    gboolean has_own_id;  /* else it was made up from that of a span */
    gboolean by_provider; /* the model's provider runs it */
    char *name;           /* these three may be NULL */
    cJSON *arguments;
    cJSON *response;        /* what the model was told */
    const OtlpSpan *origin; /* the first span that tells of it */
    const OtlpSpan *reply;  /* these three are NULL where there is none */
    const OtlpSpan *run;
    const OtlpSpan *told; /* the first to hold the response */
    guint turn;           /* how many turns had begun when it was last heard of */
} GenaiCall;

/* `spans` are in the order of their starts, and those of the kind `turns` stand for the model's
 * turns. Returns a list of GenaiCall, in the order of their origins. */
GPtrArray *genai_calls_join(const GPtrArray *spans, GenaiKind turns);
