/* Two cursors share the file: one reads events in order, the other fetches marks and bodies. The
 * first line of a frame names the highest exchange before it, so a body is found without
 * decompressing the frames that precede its chain. */
#include "trace/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/error.h"
#include "trace/frame.h"
#include "trace/rebuilder.h"

typedef struct {
    gint64 start;
    gint64 highest_before; /* no exchange in an earlier frame has a higher number */
    size_t scanned;        /* the lines before this offset are in TraceReader.exchanges */
    gboolean exhausted;
} FrameEntry;

struct TraceReader {
    char *path;
    int fd;
    Frame *ahead;
    size_t offset; /* of the next line of `ahead` */
    TraceMark mark;
    gint64 seq;
    gboolean may_end; /* the last event was an `end`, or left room in its frame */
    char *loss;       /* where the first warning of a loss is, and what it says */
    TraceState state;
    char *problem;

    Frame *aside;
    GArray *frames;        /* of FrameEntry, from the first */
    GHashTable *exchanges; /* number to TraceMark */
    Rebuilder *bodies[2];  /* by TraceSide; made when first needed */
};

const char *const trace_state_names[] = {
    [TRACE_WHOLE] = "whole", [TRACE_INCOMPLETE] = "incomplete", [TRACE_OPEN] = "open",
    [TRACE_CUT] = "cut",     [TRACE_CORRUPT] = "corrupt",
};

gboolean trace_reader_is_live(const TraceReader *reader)
{
    if (flock(reader->fd, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(reader->fd, LOCK_UN);
    return FALSE;
}

static gint64 file_size(const TraceReader *reader)
{
    return lseek(reader->fd, 0, SEEK_END);
}

/* How many bytes of the end mark are at `offset`, if nothing else is; otherwise -1. */
static gssize end_mark_at(const TraceReader *reader, gint64 offset)
{
    char bytes[TRACE_END_MARK_LEN + 1];
    ssize_t len = pread(reader->fd, bytes, sizeof bytes, offset);
    gboolean alike =
        len >= 0 && (size_t)len <= TRACE_END_MARK_LEN && memcmp(bytes, TRACE_END_MARK, len) == 0;
    return alike ? len : -1;
}

static gboolean check_start(TraceReader *reader, GError **error)
{
    struct stat status;
    if (fstat(reader->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(error, ERROR_INPUT, "%s is not a trace: it is %s", reader->path,
                         S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    if (status.st_size == 0 && !trace_reader_is_live(reader) && file_size(reader) == 0)
        return error_set(error, ERROR_INPUT, "%s is not a trace: it is empty", reader->path);
    if (end_mark_at(reader, 0) >= 0)
        return TRUE;

    const guint32 magic = GUINT32_TO_LE(ZSTD_MAGICNUMBER);
    char head[sizeof magic];
    ssize_t len = pread(reader->fd, head, sizeof head, 0);
    if (len < 0 || memcmp(head, &magic, len) != 0)
        return error_set(error, ERROR_INPUT, "%s is not a trace: it is not compressed with zstd",
                         reader->path);
    Line line;
    frame_line(reader->ahead, 0, &line);
    if (!line.whole.data)
        return TRUE; /* cut or damaged, which reading will tell */
    gboolean has_checksum = memmem(line.whole.data, line.whole.len, TRACE_PART_CRC, 6) != NULL;
    gint64 format = line_take_number(&line.whole, TRACE_FRAME_START);
    if (format > TRACE_FORMAT)
        return error_set(error, ERROR_INPUT,
                         "%s is too new: it has format %" G_GINT64_FORMAT
                         " and this Gatepost reads format %d; upgrade Gatepost",
                         reader->path, format, TRACE_FORMAT);
    if (format < 1 && !has_checksum)
        return error_set(error, ERROR_INPUT, "%s is not a trace: it does not start with an event",
                         reader->path);
    return TRUE;
}

TraceReader *trace_reader_open(const char *path, GError **error)
{
    /* Opening a named pipe would wait for its writer. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        error_set_errno(error, ERROR_INPUT, "cannot read %s", path);
        return NULL;
    }
    g_autoptr(TraceReader) reader = g_new(TraceReader, 1);
    *reader = (TraceReader){
        .path = g_strdup(path),
        .fd = fd,
        .ahead = frame_new(fd),
        .aside = frame_new(fd),
        .frames = g_array_new(FALSE, FALSE, sizeof(FrameEntry)),
        .exchanges = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    return check_start(reader, error) ? g_steal_pointer(&reader) : NULL;
}

void trace_reader_free(TraceReader *reader)
{
    if (!reader)
        return;
    rebuilder_free(reader->bodies[TRACE_REQUEST]);
    rebuilder_free(reader->bodies[TRACE_RESPONSE]);
    g_hash_table_unref(reader->exchanges);
    g_array_unref(reader->frames);
    frame_free(reader->aside);
    frame_free(reader->ahead);
    close(reader->fd);
    g_free(reader->problem);
    g_free(reader->loss);
    g_free(reader->path);
    g_free(reader);
}

static Event *stop(TraceReader *reader, TraceState state, const char *damage)
{
    static const char *const words[] = {
        [TRACE_OPEN] = "is still being written; so far it stops",
        [TRACE_CUT] = "is cut short",
        [TRACE_CORRUPT] = "is corrupt",
    };
    reader->state = state;
    g_clear_pointer(&reader->problem, g_free);
    if (state == TRACE_INCOMPLETE)
        reader->problem = g_strdup_printf("%s is incomplete %s", reader->path, reader->loss);
    if (state == TRACE_WHOLE || state == TRACE_INCOMPLETE)
        return NULL;
    g_autofree char *place = reader->seq
                                 ? g_strdup_printf("after event %" G_GINT64_FORMAT, reader->seq)
                                 : g_strdup("before its first event");
    reader->problem = g_strdup_printf("%s %s %s%s%s", reader->path, words[state], place,
                                      damage ? ": " : "", damage ? damage : "");
    return NULL;
}

static Event *parse_event(const Line *line, size_t offset)
{
    g_autofree char *text = g_malloc(line->event.len + 1);
    memcpy(text, line->event.data, line->event.len);
    text[line->event.len] = '}';
    cJSON *json = json_parse(text, line->event.len + 1);
    if (offset == 0 && cJSON_IsObject(json)) {
        cJSON_DeleteItemFromObjectCaseSensitive(json, "format");
        cJSON_DeleteItemFromObjectCaseSensitive(json, "highest_exchange");
    }
    g_autoptr(Event) event = event_from_json(json);
    return event && event->kind_word && event->time ? g_steal_pointer(&event) : NULL;
}

static void note_exchange(TraceReader *reader, const Line *line, TraceMark mark)
{
    gpointer key = GSIZE_TO_POINTER(line->exchange);
    if (line->exchange && !g_hash_table_contains(reader->exchanges, key))
        g_hash_table_insert(reader->exchanges, key, g_memdup2(&mark, sizeof mark));
}

static void note_loss(TraceReader *reader, const EventWarning *warning)
{
    const char *message = warning->message;
    if (!reader->loss && message && (warning->lost || strcmp(message, TRACE_DROPPED_TRAFFIC) == 0))
        reader->loss = g_strdup_printf("at event %" G_GINT64_FORMAT ": %s", reader->seq, message);
}

static Event *accept_line(TraceReader *reader, const Line *line)
{
    g_autoptr(Event) event = parse_event(line, reader->offset);
    if (!event)
        return stop(reader, TRACE_CORRUPT, "an event is malformed");
    if (event->seq != reader->seq + 1)
        return stop(reader, TRACE_CORRUPT, "events are missing or out of order");
    reader->seq++;
    reader->mark = (TraceMark){frame_start(reader->ahead), reader->offset};
    reader->offset += line->whole.len + 1;
    reader->may_end = reader->offset < TRACE_MIN_FRAME_BYTES || event->kind == EVENT_END;
    note_exchange(reader, line, reader->mark);
    if (event->kind == EVENT_WARNING)
        note_loss(reader, &event->warning);
    return g_steal_pointer(&event);
}

/* FRAME_END here is the end mark. */
static FrameResult next_line(TraceReader *reader, Line *line)
{
    for (;;) {
        gssize mark_len = reader->offset ? -1 : end_mark_at(reader, frame_start(reader->ahead));
        if (mark_len >= 0)
            return mark_len == TRACE_END_MARK_LEN ? FRAME_END : FRAME_STARVED;
        FrameResult result = frame_line(reader->ahead, reader->offset, line);
        if (result != FRAME_END)
            return result;
        frame_seek(reader->ahead, frame_end(reader->ahead));
        reader->offset = 0;
    }
}

Event *trace_reader_read(TraceReader *reader)
{
    if (reader->state == TRACE_CORRUPT)
        return NULL;
    Line line;
    FrameResult result = next_line(reader, &line);
    if (result == FRAME_STARVED) {
        if (trace_reader_is_live(reader))
            return stop(reader, TRACE_OPEN, NULL);
        result = next_line(reader, &line); /* the writer may have finished just now */
    }
    if (result == FRAME_LINE)
        return accept_line(reader, &line);
    if (result == FRAME_END && !reader->may_end)
        return stop(reader, TRACE_CUT, "a frame is missing before its end mark");
    if (result == FRAME_END)
        return stop(reader, reader->loss ? TRACE_INCOMPLETE : TRACE_WHOLE, NULL);
    if (result == FRAME_DAMAGED)
        return stop(reader, TRACE_CORRUPT, frame_damage(reader->ahead));
    if (end_mark_at(reader, file_size(reader) - (gint64)TRACE_END_MARK_LEN) == TRACE_END_MARK_LEN)
        return stop(reader, TRACE_CORRUPT, "a frame runs past the end of the file");
    return stop(reader, TRACE_CUT, NULL);
}

TraceState trace_reader_state(const TraceReader *reader)
{
    return reader->state;
}

const char *trace_reader_problem(const TraceReader *reader)
{
    return reader->problem;
}

TraceMark trace_reader_mark(const TraceReader *reader)
{
    return reader->mark;
}

static gboolean line_at(TraceReader *reader, TraceMark mark, Line *line)
{
    Frame *frame = mark.frame == frame_start(reader->ahead) ? reader->ahead : reader->aside;
    frame_seek(frame, mark.frame);
    return frame_line(frame, mark.offset, line) == FRAME_LINE;
}

Event *trace_reader_read_at(TraceReader *reader, TraceMark mark)
{
    Line line;
    return line_at(reader, mark, &line) ? parse_event(&line, mark.offset) : NULL;
}

/* Brings the list of frames up to date by walking block headers, which decompresses nothing. */
static void list_frames(TraceReader *reader)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(reader->fd, FALSE, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    GArray *frames = reader->frames;
    size_t start = frames->len ? g_array_index(frames, FrameEntry, frames->len - 1).start : 0;
    for (gboolean listed = frames->len > 0; start < size; listed = FALSE) {
        Line line;
        if (!listed) {
            if (!line_at(reader, (TraceMark){(gint64)start, 0}, &line))
                return;
            line_take_number(&line.whole, TRACE_FRAME_START);
            FrameEntry entry = {.start = (gint64)start,
                                .highest_before =
                                    line_take_number(&line.whole, TRACE_FRAME_HIGHEST)};
            g_array_append_val(frames, entry);
        }
        size_t len =
            ZSTD_findFrameCompressedSize(g_mapped_file_get_contents(file) + start, size - start);
        if (ZSTD_isError(len))
            return;
        start += len;
    }
}

static const TraceMark *scan_frame(TraceReader *reader, FrameEntry *entry, gint64 exchange)
{
    Line line;
    for (TraceMark mark = {entry->start, entry->scanned}; line_at(reader, mark, &line);) {
        note_exchange(reader, &line, mark);
        entry->scanned = mark.offset += line.whole.len + 1;
        if (line.exchange == exchange)
            return g_hash_table_lookup(reader->exchanges, GSIZE_TO_POINTER(exchange));
    }
    entry->exhausted = entry != &g_array_index(reader->frames, FrameEntry, reader->frames->len - 1);
    return NULL;
}

static const TraceMark *scan_frames(TraceReader *reader, gint64 exchange)
{
    const TraceMark *mark = NULL;
    for (guint i = 0; !mark && i < reader->frames->len; i++) {
        FrameEntry *entry = &g_array_index(reader->frames, FrameEntry, i);
        gboolean too_early = i + 1 < reader->frames->len && entry[1].highest_before >= 0 &&
                             entry[1].highest_before < exchange;
        if (!too_early && !entry->exhausted)
            mark = scan_frame(reader, entry, exchange);
    }
    return mark;
}

static const TraceMark *find_exchange(TraceReader *reader, gint64 exchange)
{
    const TraceMark *mark = g_hash_table_lookup(reader->exchanges, GSIZE_TO_POINTER(exchange));
    if (!mark && exchange > 0 && !(mark = scan_frames(reader, exchange))) {
        list_frames(reader);
        mark = scan_frames(reader, exchange);
    }
    return mark;
}

static gboolean fetch_line(gpointer data, gint64 exchange, Line *line, TraceMark *place)
{
    TraceReader *reader = data;
    const TraceMark *mark = find_exchange(reader, exchange);
    if (mark)
        *place = *mark;
    return mark && line_at(reader, *mark, line);
}

static Rebuilder *bodies_of(TraceReader *reader, TraceSide side)
{
    if (!reader->bodies[side])
        reader->bodies[side] = rebuilder_new(side, fetch_line, reader);
    return reader->bodies[side];
}

static gboolean fail_on_body(TraceReader *reader, gint64 exchange, TraceSide side, GError **error)
{
    if (!find_exchange(reader, exchange))
        return error_set(error, ERROR_INPUT, "%s has no exchange %" G_GINT64_FORMAT, reader->path,
                         exchange);
    return error_set(error, ERROR_INPUT,
                     "%s is corrupt: the %s of exchange %" G_GINT64_FORMAT " cannot be rebuilt",
                     reader->path, side == TRACE_REQUEST ? "request" : "response", exchange);
}

GBytes *trace_reader_body(TraceReader *reader, gint64 exchange, TraceSide side, GError **error)
{
    GBytes *body = rebuilder_build(bodies_of(reader, side), exchange, (ByteRange){0});
    if (!body)
        fail_on_body(reader, exchange, side, error);
    return body;
}

gboolean trace_reader_check_body(TraceReader *reader, gint64 exchange, TraceSide side,
                                 GError **error)
{
    return rebuilder_check(bodies_of(reader, side), exchange) ||
           fail_on_body(reader, exchange, side, error);
}

GBytes *trace_reader_request_without(TraceReader *reader, gint64 exchange, ByteRange gap)
{
    return rebuilder_build(bodies_of(reader, TRACE_REQUEST), exchange, gap);
}

GArray *trace_reader_request_copies(TraceReader *reader, gint64 exchange, gint64 *base)
{
    return rebuilder_list_copies(bodies_of(reader, TRACE_REQUEST), exchange, base);
}
