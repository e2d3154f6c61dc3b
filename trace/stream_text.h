/* The text that a streamed reply spreads over its deltas, put back together without parsing it. */
#pragma once

#include "trace/credential.h"

/* One text, thought or tool call's arguments. */
typedef struct {
    GString *joined;   /* still JSON-escaped */
    GArray *fragments; /* of Span: where each part is in the body */
} StreamText;

/* Of StreamText. Empty unless `body` is an event stream or a sequence of JSON values. */
GPtrArray *stream_texts(Slice body);
