#include "trace/credential_text.h"

#define MAX_LINE_LEN 200
#define OPAQUE_RUN_LEN 64
#define HEX_DIGITS 4

Character escaped_character_at(Slice text, size_t at)
{
    size_t letter = skip(text, at, "\\");
    Character character = {byte_at(text, letter), letter - at, letter + 1};
    if (is_one_of(character.byte, "\"'/"))
        return character;
    if (is_one_of(character.byte, "nrt")) {
        character.byte = character.byte == 'n' ? '\n' : character.byte == 'r' ? '\r' : '\t';
        return character;
    }
    int code = character.byte == 'u' ? 0 : -1;
    for (size_t i = 0; i < HEX_DIGITS && code >= 0; i++) {
        int digit = g_ascii_xdigit_value(byte_at(text, character.end + i));
        code = digit < 0 ? -1 : code * 16 + digit;
    }
    if (code >= 0)
        return (Character){(char)MIN(code, 0x80), character.slashes, character.end + HEX_DIGITS};
    if (character.slashes % 2 && is_one_of(character.byte, "bf"))
        return (Character){'\f', character.slashes, character.end};
    return (Character){'\\', character.slashes, letter};
}

size_t start_of_escape(Slice text, size_t at)
{
    size_t start = at;
    for (size_t back = 1; back < strlen("\\u0000") && start == at; back++) {
        if (byte_at(text, at - back) == '\\' &&
            (back == 1 || character_at(text, at - back).end > at))
            start = at - back;
    }
    while (start < at && byte_at(text, start - 1) == '\\')
        start--;
    return start;
}

size_t skip_characters(Slice text, size_t at, const char *set)
{
    for (Character next; is_one_of((next = character_at(text, at)).byte, set);)
        at = next.end;
    return at;
}

size_t skip_until(Slice text, size_t at, const char *stops)
{
    for (size_t limit = at + MAX_VALUE_LEN;
         (at = skip_alphanumeric(within(text, limit), at)) < limit;) {
        Character next = character_at(text, at);
        if ((guchar)next.byte <= ' ' || next.byte == '"' || is_one_of(next.byte, stops))
            break;
        at = next.end;
    }
    return at;
}

gboolean ends_line(Slice text, size_t at)
{
    char next = character_at(text, skip_characters(text, at, " \t")).byte;
    return !next || is_one_of(next, "\n\r#") || character_at(text, at).byte == '"';
}

size_t next_line(Slice text, size_t at)
{
    for (size_t limit = at + MAX_LINE_LEN; at < limit;) {
        Character next = character_at(text, at);
        if (next.byte == '\n')
            return next.end;
        if (!next.byte || next.byte == '"')
            break;
        at = next.end;
    }
    return 0;
}

size_t skip_margin(Slice text, size_t at)
{
    size_t number = skip_characters(text, at, BLANKS);
    size_t end = skip(text, number, G_CSET_DIGITS);
    if (has_at(text, end, "→"))
        at = end + strlen("→");
    else if (end > number && !g_ascii_isalpha(byte_at(text, end)))
        at = character_at(text, end).byte == '"' ? at : character_at(text, end).end;
    return skip_characters(text, at, BLANKS "+");
}

gboolean is_near(Slice text, size_t at, size_t reach, const char *word)
{
    size_t from = at - MIN(at, reach);
    return memmem(text.data + from, MIN(text.len, at + reach) - from, word, strlen(word)) != NULL;
}

/* A double quote is written with 0, 1, 3 or 7 backslashes, by how often the text was escaped. One
 * with fewer ends a string around this one, and so does any where single quotes give no depth. */
gboolean find_opened(Slice text, size_t at, Span *found)
{
    Character quote = character_at(text, at);
    gboolean is_double = text.data[quote.end - 1] == '"';
    for (at = quote.end; at - quote.end < MAX_VALUE_LEN;) {
        Character next = character_at(text, at);
        gboolean is_raw_quote = byte_at(text, next.end - 1) == '"';
        if (is_double && is_raw_quote && next.slashes % (2 * quote.slashes + 2) == quote.slashes) {
            *found = (Span){quote.end, next.end - 1 - quote.slashes};
            return TRUE;
        }
        if (!is_double && !is_raw_quote && next.byte == quote.byte) {
            *found = (Span){quote.end, at};
            return TRUE;
        }
        if (!next.byte ||
            (is_raw_quote && (!is_double || next.slashes % (quote.slashes + 1) != quote.slashes)) ||
            (next.byte == '\n' && (!is_double || next.slashes <= quote.slashes)))
            return FALSE;
        at = next.end;
    }
    return FALSE;
}

gboolean find_quoted(Slice text, size_t at, Span *found)
{
    Character quote = character_at(text, at);
    return is_one_of(quote.byte, "\"'`") &&
           !is_one_of(byte_at(text, skip(text, quote.end, " \t\r")), ",:}]") &&
           find_opened(text, at, found);
}

Slice unescape(Slice text, char *buffer, size_t size)
{
    size_t len = 0;
    for (size_t at = 0; at < text.len && len + 1 < size;) {
        Character next = character_at(text, at);
        buffer[len++] = next.byte;
        at = next.end;
    }
    buffer[len] = '\0';
    return (Slice){buffer, len};
}

gboolean credential_is_opaque(Slice text, size_t at)
{
    size_t start = at;
    while (start && at - start < OPAQUE_RUN_LEN &&
           (g_ascii_isalnum(text.data[start - 1]) || is_one_of(text.data[start - 1], "+/")))
        start--;
    if (at - start == OPAQUE_RUN_LEN)
        return TRUE;
    if (!has_before(text, start, "\""))
        return FALSE;
    while (start && is_one_of(text.data[start - 1], "\\\": "))
        start--;
    return has_before(text, start, "ignature") || has_before(text, start, "encrypted_content") ||
           has_before(text, start, "\"id") || has_before(text, start, "call_id") ||
           has_before(text, start, "tool_use_id");
}
