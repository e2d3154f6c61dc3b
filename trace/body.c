/* Events repeat text that bodies hold, and zstd stores it once only if both spell it alike. So a
 * literal keeps the body's own JSON escapes as they are, and what a JSON string cannot hold gets a
 * stand-in instead of a second layer of backslashes.
 *
 * Rebuilding walks a chain from its newest end with a list of the ranges still missing, so each
 * byte is copied once however long the chain is. */
#include "trace/body.h"

#include <string.h>

#include "base/delta.h"

/* Each stand-in is this byte and one more, in UTF-8. */
#define STAND_IN '\xc2'
#define FOR_QUOTE "¨"
#define FOR_NEWLINE "¶"
#define FOR_BYTE "¤" /* two hex digits follow */
#define BASE64_START "{\"base64\":\""
#define MAX_RANGES (1 << 20)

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

typedef struct {
    Copy range;
    gboolean literal; /* `from` is in Pieces.literals rather than in the base */
} Piece;

typedef struct {
    GArray *list; /* of Piece */
    GString *literals;
    size_t len;
} Pieces;

static void pieces_clear(Pieces *pieces)
{
    g_array_unref(pieces->list);
    g_string_free(pieces->literals, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pieces, pieces_clear)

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
    pieces->len += piece.range.len;
    if (piece.range.len == 0 || pieces->len > TRACE_MAX_BODY_BYTES ||
        pieces->list->len > MAX_RANGES)
        return NULL;
    g_array_append_val(pieces->list, piece);
    return at;
}

static gboolean parse_pieces(Pieces *pieces, Slice encoded)
{
    const char *at = encoded.data;
    const char *end = at + encoded.len;
    if (encoded.len < 2 || *at != '[' || end[-1] != ']')
        return FALSE;
    if (encoded.len == 2)
        return TRUE;
    do
        at = parse_piece(pieces, at + 1, end);
    while (at && end - at > 1 && *at == ',');
    return at == end - 1;
}

struct BodyBuilder {
    char *data;
    size_t len;
    GArray *missing; /* of Copy, from the next body to be fed; NULL before the first */
};

BodyBuilder *body_builder_new(void)
{
    return g_new0(BodyBuilder, 1);
}

void body_builder_free(BodyBuilder *builder)
{
    if (!builder)
        return;
    g_clear_pointer(&builder->missing, g_array_unref);
    g_free(builder->data);
    g_free(builder);
}

static const Piece *piece_at(const Pieces *pieces, size_t offset)
{
    const Piece *first = (const Piece *)pieces->list->data;
    for (size_t count = pieces->list->len; count > 1; count -= count / 2) {
        if (first[count / 2].range.to <= offset)
            first += count / 2;
    }
    return first;
}

static gboolean fill(BodyBuilder *builder, const Pieces *pieces, Copy wanted)
{
    if (wanted.from + wanted.len > pieces->len)
        return FALSE;
    for (const Piece *piece = piece_at(pieces, wanted.from); wanted.len; piece++) {
        size_t skipped = wanted.from - piece->range.to;
        Copy part = {wanted.to, piece->range.from + skipped,
                     MIN(wanted.len, piece->range.len - skipped)};
        if (piece->literal)
            memcpy(builder->data + part.to, pieces->literals->str + part.from, part.len);
        else
            g_array_append_val(builder->missing, part);
        wanted = (Copy){wanted.to + part.len, wanted.from + part.len, wanted.len - part.len};
    }
    return builder->missing->len <= MAX_RANGES;
}

gboolean body_builder_feed(BodyBuilder *builder, Slice encoded)
{
    g_auto(Pieces) pieces = {g_array_new(FALSE, FALSE, sizeof(Piece)), g_string_new(NULL), 0};
    if (!parse_pieces(&pieces, encoded))
        return FALSE;
    g_autoptr(GArray) wanted = builder->missing;
    builder->missing = g_array_new(FALSE, FALSE, sizeof(Copy));
    if (!wanted) {
        builder->len = pieces.len;
        builder->data = g_malloc(pieces.len + 1);
        builder->data[pieces.len] = '\0';
        return fill(builder, &pieces, (Copy){.len = pieces.len});
    }
    for (guint i = 0; i < wanted->len; i++) {
        if (!fill(builder, &pieces, g_array_index(wanted, Copy, i)))
            return FALSE;
    }
    return TRUE;
}

GBytes *body_builder_take(BodyBuilder *builder)
{
    if (!builder->missing || builder->missing->len)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&builder->data), builder->len);
}
