/* An event that cannot be written is tried again in a new trace. If that fails too, the new file is
 * removed and the event is lost; each later event tries anew. The first trace that takes one says
 * what is missing before it. */
#include "recorder/trace_series.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/error.h"
#include "recorder/carried_events.h"
#include "trace/event_text.h"
#include "trace/store.h"
#include "trace/writer.h"

/* What is to be written. */
typedef struct {
    const Event *event;
    gint64 time_us;
    GBytes *request; /* of an exchange */
    GBytes *response;
} Entry;

typedef struct {
    char *cause; /* NULL if there is no gap */
    gint64 from_us;
    gint64 exchanges_before;
    char *obstacle; /* why the latest try at a new trace failed, or NULL */
} Gap;

struct TraceSeries {
    TraceWriter *writer;
    void (*tell)(const char *message);
    const char *label; /* of later traces in the store, or NULL */
    char *first_path;
    gboolean is_stream; /* that is a pipe or a device */
    gint64 time_us;
    gint64 exchanges;
    Event *start;
    CarriedEvents *carried;
    GArray *held;    /* of Entry, each with copies of its own; NULL unless events are held */
    GError *failure; /* the first */
    Gap gap;         /* since the last trace */

    /* Of the latest trace. */
    char path[PATH_MAX];
    gint64 began_us; /* 0 once it is closed */
    gint64 exchanges_before;
    gboolean is_first;
};

static void note_path(TraceSeries *series, const char *path)
{
    if (!realpath(path, series->path))
        g_strlcpy(series->path, path, sizeof series->path);
}

TraceSeries *trace_series_new(const char *path, void (*tell)(const char *message), GError **error)
{
    TraceWriter *writer = trace_writer_new(path, error);
    if (!writer)
        return NULL;
    TraceSeries *series = g_new(TraceSeries, 1);
    *series = (TraceSeries){
        .writer = writer,
        .tell = tell,
        .first_path = g_strdup(path),
        .is_stream = !g_file_test(path, G_FILE_TEST_IS_REGULAR),
        .time_us = g_get_real_time(),
        .carried = carried_events_new(),
        .began_us = g_get_real_time(),
        .is_first = TRUE,
    };
    note_path(series, path);
    return series;
}

const char *trace_series_path(const TraceSeries *series)
{
    return series->path;
}

void trace_series_continue_in_store(TraceSeries *series, const char *label)
{
    series->label = label;
}

void trace_series_expect_little(TraceSeries *series)
{
    trace_writer_expect_little(series->writer);
}

void trace_series_learn_headers(TraceSeries *series, const cJSON *headers)
{
    trace_writer_learn_headers(series->writer, headers);
}

void trace_series_set_time(TraceSeries *series, gint64 time_us)
{
    series->time_us = time_us;
}

gint64 trace_series_time(const TraceSeries *series)
{
    return series->time_us;
}

G_GNUC_PRINTF(2, 3) static void tell(const TraceSeries *series, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (series->tell)
        series->tell(message);
}

static void begin_gap(TraceSeries *series, const GError *cause, gint64 from_us,
                      gint64 exchanges_before)
{
    g_free(series->gap.obstacle);
    series->gap = (Gap){g_strdup(cause->message), from_us, exchanges_before, NULL};
    if (!series->failure)
        series->failure = g_error_copy(cause);
    tell(series, "%s; the recording goes on as soon as a new trace can be written", cause->message);
}

/* `failure` is that of the last write, or NULL. */
static void close_trace(TraceSeries *series, const GError *failure)
{
    gboolean destroyed = trace_writer_file_state(series->writer) == TRACE_DESTROYED;
    g_autoptr(GError) closing = NULL;
    trace_writer_end_file(series->writer, &closing);
    const GError *cause = failure ? failure : closing;
    if (cause && destroyed)
        begin_gap(series, cause, series->began_us, series->exchanges_before);
    else if (cause)
        begin_gap(series, cause, series->time_us, series->exchanges);
    series->began_us = 0;
}

static gboolean append(TraceSeries *series, const Event *event, GError **error)
{
    return trace_writer_write(series->writer, event, series->time_us, error);
}

static gboolean append_entry(TraceSeries *series, const Entry *entry, GError **error)
{
    g_autoptr(GPtrArray) earlier = carried_events_needed_by(series->carried, entry->event);
    ARRAY_EACH (const Event, event, earlier) {
        if (!append(series, event, error))
            return FALSE;
    }
    if (entry->event->kind != EVENT_EXCHANGE)
        return append(series, entry->event, error);
    return trace_writer_write_exchange(series->writer, entry->event, series->time_us,
                                       entry->request, entry->response, error);
}

static gboolean append_start(TraceSeries *series, GError **error)
{
    Event event = series->start ? *series->start : (Event){.kind = EVENT_START};
    event.start.previous = series->path;
    if (!series->gap.cause)
        return append(series, &event, error);
    g_autofree char *from = event_print_time(series->gap.from_us);
    g_autofree char *to = event_print_time(MAX(series->time_us, series->gap.from_us));
    event.start.gap = (EventGap){
        .from = from,
        .to = to,
        .exchanges = series->exchanges - series->gap.exchanges_before,
        .cause = series->gap.cause,
    };
    g_autofree char *message = event_describe_gap(&event.start.gap);
    return append(series, &event, error) &&
           append(series, &(Event){.kind = EVENT_WARNING, .warning.message = message}, error);
}

/* `path` may be NULL. Leaves no file unless the event is in it. */
static gboolean begin_trace(TraceSeries *series, const char *path, const Entry *entry,
                            GError **error)
{
    if (!path || !trace_writer_begin_file(series->writer, path, error))
        return FALSE;
    carried_events_begin_trace(series->carried);
    if (!append_start(series, error) ||
        (entry->event->kind != EVENT_START && !append_entry(series, entry, error))) {
        trace_writer_end_file(series->writer, NULL);
        trace_store_discard(path);
        return FALSE;
    }
    g_clear_pointer(&series->gap.cause, g_free);
    note_path(series, path);
    series->began_us = series->time_us;
    series->exchanges_before = series->exchanges;
    series->is_first = FALSE;
    tell(series, "recording to %s", path);
    return TRUE;
}

/* The first trace's name if that is free again, or else that name with a number. */
static char *path_beside_first(const TraceSeries *series)
{
    char *path = g_strdup(series->first_path);
    size_t suffix_len = g_str_has_suffix(path, TRACE_SUFFIX) ? strlen(TRACE_SUFFIX) : 0;
    g_autofree char *stem = g_strndup(path, strlen(path) - suffix_len);
    struct stat status;
    for (guint number = 2; lstat(path, &status) == 0; number++) {
        g_free(path);
        path = g_strdup_printf("%s.%u" TRACE_SUFFIX, stem, number);
    }
    return path;
}

static void begin_next_trace(TraceSeries *series, const Entry *entry)
{
    if (!series->tell || (!series->gap.cause && entry->event->kind == EVENT_END))
        return;
    g_autofree char *beside = series->label || series->is_stream ? NULL : path_beside_first(series);
    if (begin_trace(series, beside, entry, NULL))
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *stored =
        trace_store_new_path(series->label ? series->label : "continued", &error);
    if (begin_trace(series, stored, entry, &error))
        return;
    if (!series->gap.cause) {
        begin_gap(series, error, series->time_us, series->exchanges);
        return;
    }
    g_free(series->gap.obstacle);
    series->gap.obstacle = g_strdup(error->message);
}

/* To the open trace. If that fails, the trace is closed. */
static gboolean write_together(TraceSeries *series, const Entry *entries, guint count)
{
    if (!series->began_us)
        return FALSE;
    g_autoptr(GError) failure = NULL;
    trace_writer_hold(series->writer);
    for (guint i = 0; i < count && !failure; i++) {
        series->time_us = entries[i].time_us;
        if (!carried_events_is_idle_receipt(series->carried, entries[i].event))
            append_entry(series, &entries[i], &failure);
    }
    if (failure || !trace_writer_flush(series->writer, &failure))
        close_trace(series, failure);
    return !failure;
}

static void write_entries(TraceSeries *series, const Entry *entries, guint count)
{
    gboolean written = write_together(series, entries, count);
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        series->time_us = entry->time_us;
        if (!written && !carried_events_is_idle_receipt(series->carried, entry->event) &&
            !write_together(series, entry, 1))
            begin_next_trace(series, entry);
        carried_events_note(series->carried, entry->event);
        series->exchanges += entry->event->kind == EVENT_EXCHANGE;
    }
}

void trace_series_add_exchange(TraceSeries *series, const Event *event, GBytes *request,
                               GBytes *response)
{
    if (!series->held) {
        write_entries(series, &(Entry){event, series->time_us, request, response}, 1);
        return;
    }
    Entry copy = {event_copy(event), series->time_us, request ? g_bytes_ref(request) : NULL,
                  response ? g_bytes_ref(response) : NULL};
    g_array_append_val(series->held, copy);
}

void trace_series_add(TraceSeries *series, const Event *event)
{
    if (!series->start && event->kind == EVENT_START)
        series->start = event_copy(event);
    trace_series_add_exchange(series, event, NULL, NULL);
}

static void clear_entry(gpointer data)
{
    Entry *entry = data;
    event_free((Event *)entry->event);
    g_bytes_unref(entry->request);
    g_bytes_unref(entry->response);
}

void trace_series_hold(TraceSeries *series)
{
    series->held = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(series->held, clear_entry);
}

void trace_series_release(TraceSeries *series)
{
    g_autoptr(GArray) held = g_steal_pointer(&series->held);
    if (held->len)
        write_entries(series, (const Entry *)held->data, held->len);
}

void trace_series_warn(TraceSeries *series, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    trace_series_add(series, &(Event){.kind = EVENT_WARNING, .warning.message = message});
}

void trace_series_warn_of_loss(TraceSeries *series, const char *message)
{
    trace_series_add(
        series, &(Event){.kind = EVENT_WARNING, .warning = {.message = message, .lost = TRUE}});
    if (series->began_us)
        tell(series, "%s is incomplete: %s", series->path, message);
}

TraceSeriesStatus trace_series_status(const TraceSeries *series)
{
    TraceSeriesStatus status = {.began_us = series->began_us, .exchanges = series->exchanges};
    if (series->began_us) {
        status.bytes = trace_writer_size(series->writer);
        status.moved = trace_writer_file_state(series->writer) == TRACE_MOVED;
    }
    return status;
}

void trace_series_end_trace(TraceSeries *series, const char *reason)
{
    if (!series->began_us)
        return;
    Event end = {.kind = EVENT_END, .end = {.outcome = EVENT_OUTCOME_COMPLETED, .reason = reason}};
    g_autoptr(GError) failure = NULL;
    append(series, &end, &failure);
    close_trace(series, failure);
}

/* No trace tells of a gap that is still open, so this is all that anyone will learn of it. */
static char *describe_open_gap(const TraceSeries *series)
{
    const Gap *gap = &series->gap;
    g_autofree char *from = event_format_time(gap->from_us / G_USEC_PER_SEC, "%F %T %Z");
    gint64 count = series->exchanges - gap->exchanges_before;
    return g_strdup_printf("the recording ends in a gap, from %s, with %" G_GINT64_FORMAT
                           " exchange%s lost: %s%s%s",
                           from, count, count == 1 ? "" : "s", gap->cause,
                           gap->obstacle ? "; the last try at a new trace failed too: " : "",
                           gap->obstacle ? gap->obstacle : "");
}

gboolean trace_series_close(TraceSeries *series, GError **error)
{
    if (trace_series_status(series).moved)
        tell(series, "%s was moved during the recording, and holds all of it", series->path);
    void (*listener)(const char *message) = series->tell;
    series->tell = NULL;
    if (series->began_us)
        close_trace(series, NULL);
    trace_writer_close(series->writer, NULL);
    gboolean sound = !series->failure;
    g_autofree char *open_gap = listener && series->gap.cause ? describe_open_gap(series) : NULL;
    if (open_gap && !error)
        listener(open_gap);
    else if (open_gap)
        error_set(error, ERROR_RUN, "%s", open_gap);
    else if (!sound && series->is_first)
        g_propagate_error(error, g_error_copy(series->failure));
    else if (!sound)
        error_set(error, ERROR_RUN, "%s; the recording went on, and its last trace is %s",
                  series->failure->message, series->path);
    g_clear_error(&series->failure);
    carried_events_free(series->carried);
    event_free(series->start);
    g_free(series->gap.cause);
    g_free(series->gap.obstacle);
    g_free(series->first_path);
    g_free(series);
    return sound;
}

Event trace_series_end_event(int exit_status, int signal)
{
    Event event = {
        .kind = EVENT_END,
        .end = {.outcome = EVENT_OUTCOME_COMPLETED, .exit_status = EVENT_INT(exit_status)}};
    if (signal) {
        gboolean asked_to = signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
        event.end.outcome = asked_to ? EVENT_OUTCOME_INTERRUPTED : EVENT_OUTCOME_CRASHED;
        event.end.reason = g_strsignal(signal);
    }
    return event;
}
