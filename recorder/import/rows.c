#include "recorder/import/rows.h"

#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "wire/coding.h"

struct Rows {
    char *path;
    GBytes *bytes;
    size_t offset;
    guint line;
    guint skipped;
    guint first_skipped;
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

Rows *rows_open(const char *path, GError **error)
{
    g_autoptr(GBytes) stored = read_file(path, error);
    if (!stored)
        return NULL;
    const char *coding = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(codings); i++)
        coding = g_str_has_suffix(path, codings[i].suffix) ? codings[i].coding : coding;
    g_autoptr(GError) problem = NULL;
    GBytes *bytes = wire_decode(coding, stored, &problem);
    if (!bytes) {
        error_set(error, ERROR_INPUT, "cannot decompress %s: %s", path, problem->message);
        return NULL;
    }
    Rows *rows = g_new0(Rows, 1);
    *rows = (Rows){.path = g_strdup(path), .bytes = bytes};
    return rows;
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
    while (rows->offset < size) {
        const char *start = text + rows->offset;
        const char *newline = memchr(start, '\n', size - rows->offset);
        size_t len = newline ? (size_t)(newline - start) : size - rows->offset;
        rows->offset += len + 1;
        rows->line++;
        if (is_blank(start, len))
            continue;
        g_autoptr(cJSON) row = json_parse(start, len);
        if (cJSON_IsObject(row))
            return g_steal_pointer(&row);
        if (rows->skipped++ == 0)
            rows->first_skipped = rows->line;
    }
    return NULL;
}

void rows_rewind(Rows *rows)
{
    *rows = (Rows){.path = rows->path, .bytes = rows->bytes};
}

char *rows_problem(const Rows *rows)
{
    if (rows->skipped == 0)
        return NULL;
    if (rows->skipped == 1)
        return g_strdup_printf("%s:%u: left out a line that is not a whole JSON object", rows->path,
                               rows->first_skipped);
    return g_strdup_printf("%s:%u: left out %u lines that are not whole JSON objects", rows->path,
                           rows->first_skipped, rows->skipped);
}

char *rows_search(const Rows *rows, const char *pattern)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(rows->bytes, &size);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!size || !g_regex_match_full(regex, text, (gssize)size, 0, 0, &match, NULL))
        return NULL;
    return g_match_info_fetch(match, 1);
}
