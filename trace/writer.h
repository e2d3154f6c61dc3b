/* Appends events to a trace (docs/traces.md). Everything passes redaction here, on its way to
 * disk. A writer belongs to one thread at a time. */
#pragma once

#include "trace/event.h"

typedef struct TraceWriter TraceWriter;

/* Refuses a file that already holds something: a caller that means to replace it unlinks it. */
TraceWriter *trace_writer_new(const char *path, GError **error);

/* Before the first event: use a small match table. Clearing the usual one takes longer than writing
 * a few turns does. */
void trace_writer_expect_little(TraceWriter *writer);

/* Has the credentials among these headers redacted from now on, wherever they turn up. */
void trace_writer_learn_headers(TraceWriter *writer, const cJSON *headers);

/* Writes the event with the next `seq` and with `time_us`, as from g_get_real_time, and flushes.
 * After one failure the file takes nothing more. An event over the size limit becomes a `warning`.
 */
gboolean trace_writer_write(TraceWriter *writer, const Event *event, gint64 time_us,
                            GError **error);

/* An `exchange` event, with its decompressed bodies, which may be NULL. The writer picks the
 * earlier body to store each as a difference from, and may keep a reference to both. A body over
 * the size limit is cut, and a `warning` follows. */
gboolean trace_writer_write_exchange(TraceWriter *writer, const Event *event, gint64 time_us,
                                     GBytes *request, GBytes *response, GError **error);

/* Events between these two calls are flushed together, which takes less room and time. Until the
 * second has succeeded, none of them is sure to be in the file. */
void trace_writer_hold(TraceWriter *writer);
gboolean trace_writer_flush(TraceWriter *writer, GError **error);

/* What others have done to the open file. */
typedef enum {
    TRACE_IN_PLACE,
    TRACE_MOVED,     /* it can still be written, under another name */
    TRACE_DESTROYED, /* deleted, replaced or written over: appending fails */
} TraceFileState;

TraceFileState trace_writer_file_state(const TraceWriter *writer);
/* The bytes in the open file. */
gint64 trace_writer_size(const TraceWriter *writer);

/* A writer can go on in another file, and still redacts the credentials that it has seen. Between
 * these two calls it takes no events. The first closes the file whatever it returns. */
gboolean trace_writer_end_file(TraceWriter *writer, GError **error);
gboolean trace_writer_begin_file(TraceWriter *writer, const char *path, GError **error);

/* Finishes the open file, if any, and frees the writer, whatever it returns. */
gboolean trace_writer_close(TraceWriter *writer, GError **error);
