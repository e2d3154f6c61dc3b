/* Places in a trace, and in its bodies. */
#pragma once

#include <glib.h>

typedef enum {
    TRACE_REQUEST,
    TRACE_RESPONSE,
} TraceSide;

/* Where an event is in the file, so that it need not be kept in memory. */
typedef struct {
    gint64 frame;
    guint32 offset;
} TraceMark;

typedef struct {
    size_t start;
    size_t len;
} ByteRange;
