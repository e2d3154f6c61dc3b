/* How both kinds of rule for a credential read text. A position outside it, also one that has
 * wrapped below 0, reads as NUL. */
#pragma once

#include <string.h>

#include "trace/credential.h"
#include "trace/redact.h"

#define MAX_VALUE_LEN 16384

static inline char byte_at(Slice text, size_t at)
{
    return at < text.len ? text.data[at] : '\0';
}

static inline gboolean is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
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
    return at == 0 || !is_word(text.data[at - 1]) || byte_at(text, at - 2) == '\\' ||
           (byte_at(text, at - 6) == '\\' && byte_at(text, at - 5) == 'u');
}

static inline Slice slice_of_span(Slice text, Span span)
{
    return (Slice){text.data + span.start, span.end - span.start};
}

static inline size_t count_bytes(Slice value, GAsciiType type)
{
    size_t count = 0;
    for (size_t i = 0; i < value.len; i++)
        count += (g_ascii_table[(guchar)value.data[i]] & type) != 0;
    return count;
}

static inline gboolean is_mixed(Slice value, size_t min_len)
{
    return value.len >= min_len && count_bytes(value, G_ASCII_ALPHA) &&
           count_bytes(value, G_ASCII_GRAPH) == value.len &&
           !memmem(value.data, value.len, "\\u", 2) &&
           (count_bytes(value, G_ASCII_DIGIT) ||
            MIN(count_bytes(value, G_ASCII_UPPER), count_bytes(value, G_ASCII_LOWER)) >
                value.len / 4);
}

/* A reference to a secret, or a hole for one, is not the secret. */
static inline gboolean is_placeholder(Slice value)
{
    return value.len == 0 || is_one_of(value.data[0], "${<*") || has_at(value, 0, "...") ||
           memmem(value.data, value.len, REDACTED, strlen(REDACTED));
}
