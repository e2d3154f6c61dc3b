/* Server-sent events (HTML Standard, section 9.2), read from bytes that are all in hand. The
 * recorder forwards a stream as it arrives and parses a whole copy, so where the network split it
 * cannot matter. */
#pragma once

#include <glib.h>

typedef struct {
    const char *at; /* just past the last event read */
    const char *end;
} SseReader;

/* Borrows the bytes. */
SseReader sse_reader(const char *text, size_t len);

/* Puts the next event's data in `data`. Comments and events without data are passed over; a last
 * event need not be followed by a blank line. FALSE at the end. */
gboolean sse_next(SseReader *reader, GString *data);
