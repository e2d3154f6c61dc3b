/* Reads a trace (docs/traces.md), which may be damaged, hostile, or still being written. */
#pragma once

#include "trace/event.h"
#include "trace/place.h"

typedef struct TraceReader TraceReader;

typedef enum {
    TRACE_WHOLE,
    TRACE_INCOMPLETE, /* finished and sound, but a warning in it says that something was lost */
    TRACE_OPEN,       /* a recorder is still writing it */
    TRACE_CUT,        /* it stops early, and nobody is writing it */
    TRACE_CORRUPT,    /* damaged after the last event that was returned */
} TraceState;

/* Indexed by TraceState. */
extern const char *const trace_state_names[];

/* Fails with ERROR_INPUT if the file is missing, is no trace, or is too new. */
TraceReader *trace_reader_open(const char *path, GError **error);
void trace_reader_free(TraceReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceReader, trace_reader_free)

/* The next event, for the caller to free; NULL when there are no more. Its `kind_word` and `time`
 * are never NULL. On an open trace a later call may return more. */
Event *trace_reader_read(TraceReader *reader);

/* Whether a recorder has the file open now. */
gboolean trace_reader_is_live(const TraceReader *reader);

/* Why trace_reader_read last returned NULL. */
TraceState trace_reader_state(const TraceReader *reader);
/* The same as a sentence that names the file, or NULL for a whole trace. Borrowed. */
const char *trace_reader_problem(const TraceReader *reader);

/* The body of any exchange, wherever trace_reader_read has got to. */
GBytes *trace_reader_body(TraceReader *reader, gint64 exchange, TraceSide side, GError **error);
/* Whether trace_reader_body would succeed. In the order of the file, this costs only what is
 * stored of the body. */
gboolean trace_reader_check_body(TraceReader *reader, gint64 exchange, TraceSide side,
                                 GError **error);

/* For a caller that need not see again what a request repeats. Both give NULL on any failure. */
/* Of Copy (base/delta.h): what the request is stored as sharing with that of exchange `*base`. */
GArray *trace_reader_request_copies(TraceReader *reader, gint64 exchange, gint64 *base);
/* The bytes before and after `gap`, joined. */
GBytes *trace_reader_request_without(TraceReader *reader, gint64 exchange, ByteRange gap);

/* Of the event that trace_reader_read last returned. */
TraceMark trace_reader_mark(const TraceReader *reader);
/* That event again, for the caller to free; NULL if the file has since been damaged. */
Event *trace_reader_read_at(TraceReader *reader, TraceMark mark);
