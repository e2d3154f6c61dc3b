#include "trace/pieces.h"

#include <string.h>

#include "trace/format.h"

#define MAX_PIECES (1 << 20)

/* Each parser returns the position after what it read, or NULL. */
static const char *parse_stand_in(GString *out, const char *at, const char *end)
{
    if (end - at >= 4 && at[1] == FOR_BYTE[1]) {
        if (!g_ascii_isxdigit(at[2]) || !g_ascii_isxdigit(at[3]))
            return NULL;
        g_string_append_c(out, g_ascii_xdigit_value(at[2]) * 16 + g_ascii_xdigit_value(at[3]));
        return at + 4;
    }
    if (at[1] == FOR_QUOTE[1] || at[1] == FOR_NEWLINE[1])
        g_string_append_c(out, at[1] == FOR_QUOTE[1] ? '"' : '\n');
    else
        g_string_append_len(out, at, 2);
    return at + 2;
}

static const char *parse_text(GString *out, const char *at, const char *end)
{
    while (at) {
        const char *run = at;
        while (end - at > 1 && *at != '"' && *at != STAND_IN)
            at += *at == '\\' ? 2 : 1;
        if (end - at <= 1)
            return NULL;
        g_string_append_len(out, run, at - run);
        if (*at == '"')
            return at + 1;
        at = parse_stand_in(out, at, end);
    }
    return NULL;
}

static const char *parse_base64(GString *out, const char *at, const char *end)
{
    const char *quote = memchr(at, '"', end - at);
    if (!quote || end - quote < 2 || quote[1] != '}')
        return NULL;
    size_t start = out->len;
    int state = 0;
    guint saved = 0;
    g_string_set_size(out, start + (quote - at) / 4 * 3 + 3);
    size_t len = g_base64_decode_step(at, quote - at, (guchar *)out->str + start, &state, &saved);
    g_string_truncate(out, start + len);
    return quote + 2;
}

static const char *parse_size(size_t *size, char after, const char *at, const char *end)
{
    for (*size = 0; at < end && g_ascii_isdigit(*at) && *size <= TRACE_MAX_BODY_BYTES; at++)
        *size = *size * 10 + (*at - '0');
    return at < end && *at == after ? at + 1 : NULL;
}

static const char *parse_piece(Pieces *pieces, const char *at, const char *end)
{
    Piece piece = {{.to = pieces->len, .from = pieces->literals->len}, .literal = *at != '['};
    size_t marker = strlen(BASE64_START);
    if (*at == '"')
        at = parse_text(pieces->literals, at + 1, end);
    else if ((size_t)(end - at) > marker && memcmp(at, BASE64_START, marker) == 0)
        at = parse_base64(pieces->literals, at + marker, end);
    else if (*at == '[' && (at = parse_size(&piece.range.from, ',', at + 1, end)))
        at = parse_size(&piece.range.len, ']', at, end);
    else
        return NULL;
    if (piece.literal)
        piece.range.len = pieces->literals->len - piece.range.from;
    else
        pieces->base_len = MAX(pieces->base_len, piece.range.from + piece.range.len);
    pieces->len += piece.range.len;
    if (piece.range.len == 0 || pieces->len > TRACE_MAX_BODY_BYTES ||
        pieces->list->len > MAX_PIECES)
        return NULL;
    g_array_append_val(pieces->list, piece);
    return at;
}

Pieces *pieces_parse(Slice encoded)
{
    const char *at = encoded.data;
    const char *end = at + encoded.len;
    if (encoded.len < 2 || *at != '[' || end[-1] != ']')
        return NULL;
    g_autoptr(Pieces) pieces = g_new0(Pieces, 1);
    pieces->list = g_array_new(FALSE, FALSE, sizeof(Piece));
    pieces->literals = g_string_new(NULL);
    if (encoded.len == 2)
        return g_steal_pointer(&pieces);
    do
        at = parse_piece(pieces, at + 1, end);
    while (at && end - at > 1 && *at == ',');
    return at == end - 1 ? g_steal_pointer(&pieces) : NULL;
}

void pieces_free(Pieces *pieces)
{
    if (!pieces)
        return;
    g_array_unref(pieces->list);
    g_string_free(pieces->literals, TRUE);
    g_free(pieces);
}

const Piece *pieces_find(const GArray *list, size_t offset)
{
    const Piece *first = (const Piece *)list->data;
    for (size_t count = list->len; count > 1; count -= count / 2) {
        if (first[count / 2].range.to <= offset)
            first += count / 2;
    }
    return first;
}
