/* Events repeat text that bodies hold, and zstd stores it once only if both spell it alike. So a
 * literal keeps the body's own JSON escapes as they are, and what a JSON string cannot hold gets a
 * stand-in instead of a second layer of backslashes. */
#include "trace/body.h"

#include <string.h>

#include "base/delta.h"
#include "trace/pieces.h"

/* A shorter run takes less room as text, which zstd finds again. */
#define MIN_RANGE 1024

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

static gboolean is_plain(guchar byte)
{
    return byte >= 0x20 && byte < 0x7f && byte != '"' && byte != '\\';
}

/* How many bytes at `at`, where no plain one is, a literal holds unchanged; 0 if the first needs a
 * stand-in. */
static size_t kept_len(const char *at, const char *end)
{
    if ((guchar)*at < 0x80)
        return *at == '\\' ? escape_len(at, end) : 0;
    gunichar character = g_utf8_get_char_validated(at, end - at);
    if (character < 0xa0 || character > 0x10ffff || character == L'¨' || character == L'¶' ||
        character == L'¤')
        return 0;
    return g_utf8_next_char(at) - at;
}

/* Returns the position after it. */
static char *write_stand_in(char *to, guchar byte)
{
    static const char hex[] = "0123456789abcdef";
    if (byte == '"' || byte == '\n')
        return mempcpy(to, byte == '"' ? FOR_QUOTE : FOR_NEWLINE, 2);
    return mempcpy(to, (char[]){STAND_IN, FOR_BYTE[1], hex[byte >> 4], hex[byte & 15]}, 4);
}

/* Gives up, returning FALSE, once the stand-ins have added more than `spare` bytes. */
static gboolean append_text(GString *out, Slice text, size_t spare)
{
    size_t start = out->len;
    g_string_set_size(out, start + text.len + spare + strlen(FOR_BYTE "00"));
    char *to = out->str + start;
    const char *end = text.data + text.len;
    for (const char *at = text.data; at < end;) {
        if (G_LIKELY(is_plain(*at))) {
            *to++ = *at++;
            continue;
        }
        size_t len = kept_len(at, end);
        to = len ? mempcpy(to, at, len) : write_stand_in(to, *at);
        at += MAX(len, 1);
        if ((size_t)(to - out->str) - start > (size_t)(at - text.data) + spare)
            return FALSE;
    }
    g_string_truncate(out, to - out->str);
    return TRUE;
}

static void append_literal(GString *out, Slice literal)
{
    if (literal.len == 0)
        return;
    size_t start = out->len;
    g_string_append_c(out, '"');
    if (append_text(out, literal, literal.len / 2 + 64)) {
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
        if (copy.len < MIN_RANGE)
            continue;
        append_literal(out, (Slice){body.data + done, copy.to - done});
        g_string_append_printf(out, "[%zu,%zu],", copy.from, copy.len);
        done = copy.to + copy.len;
    }
    append_literal(out, (Slice){body.data + done, body.len - done});
    if (body.len)
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, ']');
}
