/* Events repeat text that bodies hold, and zstd stores it once only if both spell it alike. So a
 * literal keeps the body's own JSON escapes as they are, and what a JSON string cannot hold gets a
 * stand-in instead of a second layer of backslashes. */
#include "trace/body.h"

#include <string.h>

#include "base/delta.h"
#include "trace/pieces.h"

/* Parsers disagree about NUL and surrogates, so those escapes are not left standing. */
static size_t escape_len(const char *at, const char *end)
{
    if (end - at >= 2 && at[1] && strchr("\"\\/bfnrt", at[1]))
        return 2;
    if (end - at < 6 || at[1] != 'u' || g_ascii_tolower(at[2]) == 'd' || !memcmp(at, "\\u0000", 6))
        return 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(at[i]))
            return 0;
    }
    return 6;
}

/* How many bytes at `at` a literal holds unchanged; 0 if the first needs a stand-in. */
static size_t plain_len(const char *at, const char *end)
{
    if (*at == '\\')
        return escape_len(at, end);
    if ((guchar)*at < 0x80)
        return *at >= 0x20 && *at != '"' && *at != 0x7f;
    gunichar character = g_utf8_get_char_validated(at, end - at);
    if (character < 0xa0 || character > 0x10ffff || character == L'¨' || character == L'¶' ||
        character == L'¤')
        return 0;
    return g_utf8_next_char(at) - at;
}

/* Gives up, returning FALSE, once `out` is longer than `limit`. */
static gboolean append_text(GString *out, Slice text, size_t limit)
{
    static const char hex[] = "0123456789abcdef";
    const char *end = text.data + text.len;
    const char *run = text.data;
    for (const char *at = run; at < end && out->len <= limit;) {
        size_t len = plain_len(at, end);
        at += len;
        if (len)
            continue;
        g_string_append_len(out, run, at - run);
        guchar byte = *at++;
        if (byte == '"' || byte == '\n')
            g_string_append_len(out, byte == '"' ? FOR_QUOTE : FOR_NEWLINE, 2);
        else
            g_string_append_len(out,
                                (char[]){STAND_IN, FOR_BYTE[1], hex[byte >> 4], hex[byte & 15]}, 4);
        run = at;
    }
    g_string_append_len(out, run, end - run);
    return out->len <= limit;
}

static void append_literal(GString *out, Slice literal)
{
    if (literal.len == 0)
        return;
    size_t start = out->len;
    g_string_append_c(out, '"');
    if (append_text(out, literal, start + literal.len * 3 / 2 + 64)) {
        g_string_append(out, "\",");
        return;
    }
    g_autofree char *base64 = g_base64_encode((const guchar *)literal.data, literal.len);
    g_string_append(g_string_truncate(out, start), BASE64_START);
    g_string_append(g_string_append(out, base64), "\"},");
}

void body_encode(GString *out, Slice body, const GArray *copies)
{
    size_t done = 0;
    g_string_append_c(out, '[');
    for (guint i = 0; i < copies->len; i++) {
        Copy copy = g_array_index(copies, Copy, i);
        append_literal(out, (Slice){body.data + done, copy.to - done});
        g_string_append_printf(out, "[%zu,%zu],", copy.from, copy.len);
        done = copy.to + copy.len;
    }
    append_literal(out, (Slice){body.data + done, body.len - done});
    if (body.len)
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, ']');
}
