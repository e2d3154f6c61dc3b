#include "wire/sse.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static gboolean skip(const char **at, const char *end, const char *prefix)
{
    size_t len = strlen(prefix);
    if ((size_t)(end - *at) < len || memcmp(*at, prefix, len) != 0)
        return FALSE;
    *at += len;
    return TRUE;
}

SseReader sse_reader(const char *text, size_t len)
{
    SseReader reader = {.at = text, .end = text + len};
    skip(&reader.at, reader.end, BYTE_ORDER_MARK);
    return reader;
}

/* Returns the end of the line, and moves past its CR, LF or CRLF. */
static const char *read_line(SseReader *reader)
{
    while (reader->at < reader->end && *reader->at != '\n' && *reader->at != '\r')
        reader->at++;
    const char *end = reader->at;
    skip(&reader->at, reader->end, "\r");
    skip(&reader->at, reader->end, "\n");
    return end;
}

gboolean sse_next(SseReader *reader, GString *data)
{
    gboolean found = FALSE;
    g_string_truncate(data, 0);
    while (reader->at < reader->end) {
        const char *line = reader->at;
        const char *end = read_line(reader);
        if (line == end && found)
            break;
        if (!skip(&line, end, "data") || (line < end && !skip(&line, end, ":")))
            continue;
        skip(&line, end, " ");
        if (found)
            g_string_append_c(data, '\n');
        g_string_append_len(data, line, end - line);
        found = TRUE;
    }
    return found;
}
