#include "recorder/import/rows.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "wire/coding.h"

#define SLICE_BYTES (4 << 20)
#define SLICE_SEARCH_BYTES (256 << 10)
#define SLICE_MAX_LINE_MIB 64
#define INDENTED_PATTERN "\\A(?:\\xef\\xbb\\xbf)?\\s*(\\{)\\s*\\n\\s+\""

/* How far the rows have been read. */
typedef struct {
    size_t offset;
    guint lines;
    guint skipped;
    guint first_skipped;
    size_t unfinished_len; /* of a last line that has no end and is no JSON; else 0 */
} Progress;

struct Rows {
    char *path;
    GBytes *bytes;
    gboolean is_indented;
    gboolean is_slice;
    RowsPlace start;        /* these three are for a slice */
    gboolean has_more;      /* the file went on after it */
    gboolean had_long_line; /* `start` is within a line that is over the limit */
    Progress done;
};

static const struct {
    const char *suffix;
    const char *coding;
} codings[] = {{".gz", "gzip"}, {".zst", "zstd"}};

/* The file is copied, not mapped: its harness may still be writing it, and it may be a pipe. */
static GBytes *read_file(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        error_set_errno(error, ERROR_INPUT, "cannot read %s", path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
        error_set(error, ERROR_INPUT, "%s is not a file; name the .jsonl files themselves", path);
        return NULL;
    }
    if (status.st_size > ROWS_MAX_BYTES) {
        error_set(error, ERROR_INPUT, "%s is over the limit of 1 GiB; split it between two lines",
                  path);
        return NULL;
    }
    char *text = NULL;
    gsize len = 0;
    g_autoptr(GError) problem = NULL;
    if (g_file_get_contents(path, &text, &len, &problem))
        return g_bytes_new_take(text, len);
    error_set(error, ERROR_INPUT, "%s", problem->message);
    return NULL;
}

static const char *find_coding(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(codings); i++) {
        if (g_str_has_suffix(path, codings[i].suffix))
            return codings[i].coding;
    }
    return NULL;
}

static gboolean is_indented(const Rows *rows)
{
    g_autofree char *brace = rows_search(rows, INDENTED_PATTERN);
    return brace != NULL;
}

Rows *rows_open(const char *path, GError **error)
{
    g_autoptr(GBytes) stored = read_file(path, error);
    if (!stored)
        return NULL;
    g_autoptr(GError) problem = NULL;
    GBytes *bytes = wire_decode(find_coding(path), stored, &problem);
    if (!bytes) {
        error_set(error, ERROR_INPUT, "cannot decompress %s: %s", path, problem->message);
        return NULL;
    }
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){.path = g_strdup(path), .bytes = bytes};
    rows->is_indented = is_indented(rows);
    return rows;
}

/* Reads from `start` to the end of a line. It moves `start` near the end of a first line that is
 * too long. */
static GBytes *read_slice(Rows *rows, int fd)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (gint64 offset = rows->start.offset;;) {
        guint len = bytes->len;
        g_byte_array_set_size(bytes, len + SLICE_BYTES);
        ssize_t count = pread(fd, bytes->data + len, SLICE_BYTES, offset);
        if (count < 0)
            return NULL;
        offset += count;
        bytes->len = len + count;
        rows->has_more = count == SLICE_BYTES;
        const guint8 *newline = memrchr(bytes->data + len, '\n', count);
        if (newline && rows->has_more)
            bytes->len = newline + 1 - bytes->data;
        if (newline || !rows->has_more)
            break;
        if (rows->had_long_line || bytes->len >= SLICE_MAX_LINE_MIB << 20) {
            rows->had_long_line = TRUE;
            rows->start.offset = offset;
            bytes->len = 0;
        }
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}

Rows *rows_open_slice(const char *path, RowsPlace from, GError **error)
{
    if (find_coding(path))
        return rows_open(path, error);
    g_autoptr(Rows) rows = g_new(Rows, 1);
    *rows = (Rows){.path = g_strdup(path), .is_slice = TRUE, .start = from};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    rows->bytes = fd < 0 ? NULL : read_slice(rows, fd);
    if (!rows->bytes)
        error_set_errno(error, ERROR_INPUT, "cannot read %s", path);
    if (fd >= 0)
        close(fd);
    if (!rows->bytes)
        return NULL;
    return from.offset == 0 && is_indented(rows) ? rows_open(path, error) : g_steal_pointer(&rows);
}

gboolean rows_find_rest(const Rows *rows, RowsPlace *rest)
{
    size_t len = g_bytes_get_size(rows->bytes) - rows->done.unfinished_len;
    gboolean is_unfinished = rows->done.unfinished_len > 0;
    RowsPlace end = {rows->start.offset + (gint64)len,
                     rows->start.line + rows->done.lines - is_unfinished, is_unfinished};
    *rest = rows->is_slice ? end : (RowsPlace){0};
    return rows->has_more;
}

void rows_free(Rows *rows)
{
    if (!rows)
        return;
    g_free(rows->path);
    g_bytes_unref(rows->bytes);
    g_free(rows);
}

static gboolean is_blank(const char *text, size_t len)
{
    while (len > 0 && g_ascii_isspace(text[len - 1]))
        len--;
    return len == 0;
}

cJSON *rows_next(Rows *rows)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(rows->bytes, &size);
    Progress *done = &rows->done;
    while (done->offset < size) {
        const char *start = text + done->offset;
        const char *newline = rows->is_indented ? NULL : memchr(start, '\n', size - done->offset);
        size_t len = newline ? (size_t)(newline - start) : size - done->offset;
        done->offset += len + 1;
        done->lines++;
        if (is_blank(start, len))
            continue;
        g_autoptr(cJSON) row = json_parse(start, len);
        if (cJSON_IsObject(row))
            return g_steal_pointer(&row);
        if (!newline)
            done->unfinished_len = len;
        else if (done->skipped++ == 0)
            done->first_skipped = rows->start.line + done->lines;
    }
    return NULL;
}

void rows_rewind(Rows *rows)
{
    rows->done = (Progress){0};
}

char *rows_describe_unfinished(const char *path, guint line)
{
    return g_strdup_printf(
        "%s:%u: left out the last line, which is cut short or still being written", path, line);
}

char *rows_problem(const Rows *rows)
{
    const Progress *done = &rows->done;
    guint line = done->skipped ? done->first_skipped : rows->start.line + done->lines;
    guint count = done->skipped + (done->unfinished_len > 0 && !rows->is_slice);
    if (count == 0)
        return NULL;
    if (rows->had_long_line)
        return g_strdup_printf("%s:%u: left out a line of over %d MiB", rows->path,
                               rows->start.line + 1, SLICE_MAX_LINE_MIB);
    if (done->skipped == 0)
        return rows_describe_unfinished(rows->path, line);
    if (count == 1)
        return g_strdup_printf("%s:%u: left out a line that is not a whole JSON object", rows->path,
                               line);
    return g_strdup_printf("%s:%u: left out %u lines that are not whole JSON objects", rows->path,
                           line, count);
}

char *rows_search(const Rows *rows, const char *pattern)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(rows->bytes, &size);
    size = rows->is_slice ? MIN(size, SLICE_SEARCH_BYTES) : size;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!size || !g_regex_match_full(regex, text, (gssize)size, 0, 0, &match, NULL))
        return NULL;
    return g_match_info_fetch(match, 1);
}
