/* How the rules for a credential read text that is JSON-escaped an unknown number of times. A
 * position outside it, also one that has wrapped below 0, reads as NUL. */
#pragma once

#include <string.h>

#include "trace/credential.h"

#define MAX_VALUE_LEN 16384
#define MAX_ESCAPE_LEN 16
#define BLANKS " \t"

static inline char byte_at(Slice text, size_t at)
{
    return at < text.len ? text.data[at] : '\0';
}

static inline gboolean is_one_of(char byte, const char *set)
{
    while (*set && *set != byte)
        set++;
    return *set != '\0';
}

static inline gboolean is_word(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '-';
}

static inline gboolean has_at(Slice text, size_t at, const char *word)
{
    if (byte_at(text, at) != *word)
        return FALSE;
    size_t len = strlen(word);
    return text.len - at >= len && memcmp(text.data + at, word, len) == 0;
}

static inline gboolean has_any_case_at(Slice text, size_t at, const char *word)
{
    size_t len = strlen(word);
    return at < text.len && text.len - at >= len &&
           g_ascii_strncasecmp(text.data + at, word, len) == 0;
}

static inline gboolean has_before(Slice text, size_t at, const char *word)
{
    return at >= strlen(word) && has_at(text, at - strlen(word), word);
}

static inline size_t skip(Slice text, size_t at, const char *set)
{
    while (is_one_of(byte_at(text, at), set))
        at++;
    return at;
}

static inline size_t skip_alphanumeric(Slice text, size_t at)
{
    while (at < text.len && g_ascii_isalnum(text.data[at]))
        at++;
    return at;
}

static inline size_t skip_word(Slice text, size_t at, const char *also)
{
    size_t limit = at + MAX_VALUE_LEN;
    while (at < limit && (is_word(byte_at(text, at)) || is_one_of(byte_at(text, at), also)))
        at++;
    return at;
}

/* The letter of an escape such as \n is not part of the word after it. */
static inline gboolean starts_word(Slice text, size_t at)
{
    return at == 0 || !is_word(text.data[at - 1]) ||
           (byte_at(text, at - 2) == '\\' && is_one_of(text.data[at - 1], "nrt")) ||
           (byte_at(text, at - 6) == '\\' && byte_at(text, at - 5) == 'u');
}

static inline Slice slice_of_span(Slice text, Span span)
{
    return (Slice){text.data + span.start, span.end - span.start};
}

/* For a search that must stop at `end`. */
static inline Slice within(Slice text, size_t end)
{
    return (Slice){text.data, MIN(text.len, end)};
}

static inline Slice slice_of_text(const char *text)
{
    return (Slice){text, strlen(text)};
}

static inline size_t count_bytes(Slice value, GAsciiType type)
{
    size_t count = 0;
    for (size_t i = 0; i < value.len; i++)
        count += (g_ascii_table[(guchar)value.data[i]] & type) != 0;
    return count;
}

static inline GArray *spans_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Span));
}

static inline Span last_span(const GArray *spans)
{
    return spans->len ? g_array_index(spans, Span, spans->len - 1) : (Span){0};
}

static inline void add_span(GArray *found, Span span)
{
    g_array_append_val(found, span);
}

/* One character, with any escapes undone. */
typedef struct {
    char byte;      /* an escape beyond ASCII reads as a byte beyond it */
    size_t slashes; /* the backslashes that it is written with */
    size_t end;
} Character;

Character escaped_character_at(Slice text, size_t at);

static inline Character character_at(Slice text, size_t at)
{
    char byte = byte_at(text, at);
    return byte == '\\' ? escaped_character_at(text, at) : (Character){byte, 0, at + 1};
}

/* Where the escape starts that `at` is inside of, as n is after a backslash; or else `at`. */
size_t start_of_escape(Slice text, size_t at);

/* Past the characters that are in `set`. */
size_t skip_characters(Slice text, size_t at, const char *set);
/* To the first blank, control character, double quote or character of `stops`. */
size_t skip_until(Slice text, size_t at, const char *stops);
/* Whether only blanks, and perhaps a comment, are left of the line or of the JSON string. */
gboolean ends_line(Slice text, size_t at);
/* The start of the next line, or 0 if none begins soon in the same string. */
size_t next_line(Slice text, size_t at);
/* Past what a tool or a diff puts before a line: "  12→", "12: ", "00012| ", "+". */
size_t skip_margin(Slice text, size_t at);
/* Whether `word` stands within `reach` bytes of `at`. */
gboolean is_near(Slice text, size_t at, size_t reach, const char *word);

/* The inside of the string that a quote at `at` opens. FALSE if there is no quote, or if it may as
 * well close the JSON string that the text stands in. */
gboolean find_quoted(Slice text, size_t at, Span *found);
/* The same for a quote that is known to open a string. */
gboolean find_opened(Slice text, size_t at, Span *found);

/* Writes as much as fits of `text` with its escapes undone, and a NUL. */
Slice unescape(Slice text, char *buffer, size_t size);

/* Whether `at` is deep in base64, which can hold anything by chance, or starts a provider's id or
 * signature, which is kept whatever it holds. */
gboolean credential_is_opaque(Slice text, size_t at);
