/* Each event is one line, compressed into the open frame and flushed with one write. The lock on
 * the file tells readers that more may come, and the kernel drops it if the recorder is killed. */
#include "trace/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/error.h"
#include "trace/bases.h"
#include "trace/event_text.h"
#include "trace/redact.h"
#include "trace/store.h"

#define COMPRESSION_LEVEL 9
#define SEARCH_LOG 5
#define HASH_LOG 20
#define BRIEF_HASH_LOG 16

/* What starts afresh with each file. */
typedef struct {
    char *path;
    int fd;
    gint64 size;
    Bases *bases;
    gint64 stored_up_to;   /* every exchange up to this number is stored */
    GHashTable *exchanges; /* the later numbers that are stored */
    gint64 highest_exchange;
    gint64 seq;
    size_t frame_len; /* text in the open frame */
    gboolean is_held;
    GError *failure;
} TraceFile;

struct TraceWriter {
    ZSTD_CCtx *zstd;
    Redactor *redactor;
    TraceFile file; /* its `path` is NULL between files */
};

static gboolean claim_file(int fd, const char *path, GError **error)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return error_set_errno(error, ERROR_INPUT, "cannot write %s", path);
    if (!S_ISREG(status.st_mode))
        return TRUE;
    if (status.st_size > 0 || (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK))
        return error_set(error, ERROR_INPUT, "%s already exists; remove it or choose another name",
                         path);
    if (fchmod(fd, 0600) != 0)
        return error_set_errno(error, ERROR_INPUT, "cannot make %s private", path);
    trace_store_remember(path);
    return TRUE;
}

gboolean trace_writer_begin_file(TraceWriter *writer, const char *path, GError **error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_set_errno(error, ERROR_INPUT, "cannot write %s", path);
    if (!claim_file(fd, path, error)) {
        close(fd);
        return FALSE;
    }
    writer->file = (TraceFile){
        .path = g_strdup(path),
        .fd = fd,
        .bases = bases_new(writer->redactor),
        .exchanges = g_hash_table_new(NULL, NULL),
    };
    return TRUE;
}

TraceWriter *trace_writer_new(const char *path, GError **error)
{
    TraceWriter *writer = g_new0(TraceWriter, 1);
    writer->redactor = redactor_new();
    if (!trace_writer_begin_file(writer, path, error)) {
        redactor_free(writer->redactor);
        g_free(writer);
        return NULL;
    }
    writer->zstd = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_windowLog, TRACE_FRAME_LOG);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_searchLog, SEARCH_LOG);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_hashLog, HASH_LOG);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
    return writer;
}

void trace_writer_expect_little(TraceWriter *writer)
{
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_hashLog, BRIEF_HASH_LOG);
}

void trace_writer_learn_headers(TraceWriter *writer, const cJSON *headers)
{
    JSON_EACH (header, headers) {
        if (cJSON_IsString(header))
            redactor_learn_header(writer->redactor, header->string, header->valuestring);
    }
}

gint64 trace_writer_size(const TraceWriter *writer)
{
    return writer->file.size;
}

TraceFileState trace_writer_file_state(const TraceWriter *writer)
{
    struct stat own;
    struct stat named;
    if (fstat(writer->file.fd, &own) != 0 || !S_ISREG(own.st_mode))
        return TRACE_IN_PLACE;
    if (own.st_size != writer->file.size)
        return TRACE_DESTROYED;
    if (stat(writer->file.path, &named) == 0 && named.st_dev == own.st_dev &&
        named.st_ino == own.st_ino)
        return TRACE_IN_PLACE;
    return own.st_nlink ? TRACE_MOVED : TRACE_DESTROYED;
}

/* Writes to a deleted file succeed, and those to an overwritten one would spoil it. */
static void check_file(TraceWriter *writer)
{
    if (!writer->file.failure && trace_writer_file_state(writer) == TRACE_DESTROYED)
        error_set(&writer->file.failure, ERROR_RUN,
                  "%s was deleted or overwritten during the recording", writer->file.path);
}

static void write_bytes(TraceWriter *writer, const char *data, size_t len)
{
    while (len && !writer->file.failure) {
        ssize_t written = write(writer->file.fd, data, len);
        if (written >= 0) {
            data += written;
            len -= written;
            writer->file.size += written;
        } else if (errno != EINTR) {
            error_set_errno(&writer->file.failure, ERROR_RUN, "cannot write %s", writer->file.path);
        }
    }
}

static void compress_text(TraceWriter *writer, Slice text, ZSTD_EndDirective directive)
{
    char buffer[1 << 16];
    ZSTD_inBuffer in = {text.data, text.len, 0};
    for (size_t pending = 1; pending && !writer->file.failure;) {
        ZSTD_outBuffer out = {buffer, sizeof buffer, 0};
        pending = ZSTD_compressStream2(writer->zstd, &out, &in, directive);
        if (ZSTD_isError(pending))
            error_set(&writer->file.failure, ERROR_RUN, "cannot compress %s: %s", writer->file.path,
                      ZSTD_getErrorName(pending));
        write_bytes(writer, buffer, out.pos);
    }
}

static gboolean still_sound(const TraceWriter *writer, GError **error)
{
    if (writer->file.failure)
        g_propagate_error(error, g_error_copy(writer->file.failure));
    return !writer->file.failure;
}

static gboolean nests_within(const cJSON *value, int levels)
{
    JSON_EACH (child, value) {
        if (levels == 0 || !nests_within(child, levels - 1))
            return FALSE;
    }
    return TRUE;
}

/* A value that could only just be parsed could not be parsed again inside an event. */
static void append_field(GString *line, const cJSON *value)
{
    g_autofree char *text = nests_within(value, TRACE_MAX_NESTING) ? NULL : json_print(value);
    if (text)
        json_append_text(line, text, strlen(text));
    else
        json_append(line, value);
}

static const char *kind_of(const Event *event)
{
    return !event->kind && event->kind_word ? event->kind_word : event_kind_words[event->kind];
}

/* The line of the next event, as far as the end of its fields. */
static GString *start_line(TraceWriter *writer, const Event *event, gint64 time_us)
{
    const char *kind = kind_of(event);
    GString *line = g_string_sized_new(1024);
    if (writer->file.frame_len == 0)
        g_string_printf(line, TRACE_FRAME_START "%d" TRACE_FRAME_HIGHEST "%" G_GINT64_FORMAT ",",
                        TRACE_FORMAT, writer->file.highest_exchange);
    else
        g_string_append_c(line, '{');
    g_autofree char *time = event_print_time(time_us);
    g_string_append_printf(line, "\"seq\":%" G_GINT64_FORMAT ",\"time\":\"%s\"",
                           writer->file.seq + 1, time);
    json_append_text(g_string_append(line, ",\"kind\":"), kind, strlen(kind));

    g_autoptr(cJSON) fields = event_to_json(event);
    for (const char *const *key = (const char *const[]){"seq", "time", "kind", NULL}; *key; key++) {
        while (json_member(fields, *key))
            cJSON_DeleteItemFromObjectCaseSensitive(fields, *key);
    }
    redactor_json(writer->redactor, fields);
    JSON_EACH (field, fields) {
        const char *key = field->string;
        json_append_text(g_string_append_c(line, ','), key, strlen(key));
        append_field(g_string_append_c(line, ':'), field);
    }
    return line;
}

static void finish_line(TraceWriter *writer, GString *line)
{
    g_string_append_printf(line, TRACE_PART_CRC "%08lx\"}\n",
                           crc32_z(0, (const Bytef *)line->str, line->len));
    if (!writer->file.is_held)
        check_file(writer);
    writer->file.seq++;
    writer->file.frame_len += line->len;
    gboolean full = writer->file.frame_len >= TRACE_FRAME_BYTES;
    compress_text(writer, (Slice){line->str, line->len},
                  writer->file.is_held && !full ? ZSTD_e_continue : ZSTD_e_flush);
    if (!full)
        return;
    compress_text(writer, (Slice){0}, ZSTD_e_end);
    writer->file.frame_len = 0;
}

static void warn_of_loss(TraceWriter *writer, gint64 time_us, char *message /* taken */)
{
    Event warning = {.kind = EVENT_WARNING, .warning = {.message = message, .lost = TRUE}};
    g_autoptr(GString) line = start_line(writer, &warning, time_us);
    g_free(message);
    finish_line(writer, line);
}

/* Whether the reader will take the event; if not, a warning has taken its place. */
static gboolean fits(TraceWriter *writer, const GString *line, const char *kind, gint64 time_us)
{
    if (line->len <= TRACE_MAX_EVENT_BYTES)
        return TRUE;
    warn_of_loss(writer, time_us,
                 g_strdup_printf("one %s event was left out: it is over the limit of %d MiB", kind,
                                 TRACE_MAX_EVENT_BYTES >> 20));
    return FALSE;
}

gboolean trace_writer_write(TraceWriter *writer, const Event *event, gint64 time_us, GError **error)
{
    if (!still_sound(writer, error))
        return FALSE;
    g_autoptr(GString) line = start_line(writer, event, time_us);
    if (fits(writer, line, kind_of(event), time_us))
        finish_line(writer, line);
    return still_sound(writer, error);
}

static gboolean claim_number(TraceWriter *writer, gint64 exchange)
{
    if (exchange <= writer->file.stored_up_to ||
        !g_hash_table_add(writer->file.exchanges, GSIZE_TO_POINTER(exchange)))
        return FALSE;
    while (g_hash_table_remove(writer->file.exchanges,
                               GSIZE_TO_POINTER(writer->file.stored_up_to + 1)))
        writer->file.stored_up_to++;
    return TRUE;
}

gboolean trace_writer_write_exchange(TraceWriter *writer, const Event *event, gint64 time_us,
                                     GBytes *request, GBytes *response, GError **error)
{
    if (!still_sound(writer, error))
        return FALSE;
    gint64 exchange = event->exchange;
    if (!claim_number(writer, exchange))
        return error_set(error, ERROR_RUN, "%s: an exchange needs a number of its own",
                         writer->file.path);
    g_autoptr(GString) line = start_line(writer, event, time_us);
    if (!fits(writer, line, kind_of(event), time_us))
        return still_sound(writer, error);

    gboolean is_whole = bases_encode(writer->file.bases, line, exchange, request, response);
    writer->file.highest_exchange = MAX(writer->file.highest_exchange, exchange);
    finish_line(writer, line);
    if (!is_whole)
        warn_of_loss(writer, time_us,
                     g_strdup_printf("a body of exchange %" G_GINT64_FORMAT " was cut at %d MiB",
                                     exchange, TRACE_MAX_BODY_BYTES >> 20));
    return still_sound(writer, error);
}

void trace_writer_hold(TraceWriter *writer)
{
    check_file(writer);
    writer->file.is_held = TRUE;
}

gboolean trace_writer_flush(TraceWriter *writer, GError **error)
{
    writer->file.is_held = FALSE;
    if (writer->file.frame_len)
        compress_text(writer, (Slice){0}, ZSTD_e_flush);
    return still_sound(writer, error);
}

gboolean trace_writer_end_file(TraceWriter *writer, GError **error)
{
    TraceFile *file = &writer->file;
    check_file(writer);
    if (file->frame_len)
        compress_text(writer, (Slice){0}, ZSTD_e_end);
    write_bytes(writer, TRACE_END_MARK, TRACE_END_MARK_LEN);
    if (close(file->fd) != 0 && !file->failure)
        error_set_errno(&file->failure, ERROR_RUN, "cannot write %s", file->path);
    gboolean sound = still_sound(writer, error);
    ZSTD_CCtx_reset(writer->zstd, ZSTD_reset_session_only);
    g_clear_error(&file->failure);
    g_hash_table_unref(file->exchanges);
    bases_free(file->bases);
    g_free(file->path);
    *file = (TraceFile){0};
    return sound;
}

gboolean trace_writer_close(TraceWriter *writer, GError **error)
{
    gboolean sound = !writer->file.path || trace_writer_end_file(writer, error);
    redactor_free(writer->redactor);
    ZSTD_freeCCtx(writer->zstd);
    g_free(writer);
    return sound;
}
