#include "base/text.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <string.h>

#define ELLIPSIS "…"

gboolean text_char_reorders(gunichar character)
{
    return (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* Tag characters mirror ASCII: a model reads them, and a terminal draws nothing. */
static gboolean is_tag(gunichar character)
{
    return character >= 0xe0000 && character <= 0xe007f;
}

static gboolean is_hidden(gunichar character)
{
    return text_char_reorders(character) || is_tag(character) ||
           (g_unichar_iscntrl(character) && character != '\n' && character != '\t');
}

static gboolean is_at_start_of_line(const GString *out)
{
    const char *at = out->str + out->len;
    while ((at = g_utf8_find_prev_char(out->str, at)) && *at != '\n') {
        if (!g_unichar_isspace(g_utf8_get_char(at)))
            return FALSE;
    }
    return TRUE;
}

/* A CI server obeys these in a job's log: ::error:: after nothing but blanks, and ##[error] or
 * ##vso[task.complete] anywhere. GitLab's sections need control characters. */
static gboolean starts_log_command(const GString *out, const char *at, const char *end)
{
    if (end - at < 3 || at[0] != at[1])
        return FALSE;
    if (*at == ':')
        return g_ascii_isalpha(at[2]) && is_at_start_of_line(out);
    const char *after = at + 2;
    while (*at == '#' && after < end - 1 && g_ascii_isalpha(*after))
        after++;
    return *at == '#' && *after == '[';
}

/* Appends the safe form of the character at `at` and returns the position after it. */
static const char *append_safe(GString *out, const char *at, const char *end)
{
    guchar byte = *at;
    if (g_ascii_isprint(byte)) {
        if (starts_log_command(out, at, end))
            g_string_append_printf(out, "\\x%02x", byte);
        else
            g_string_append_c(out, byte);
        return at + 1;
    }
    gunichar character = byte < 0x80 ? byte : g_utf8_get_char_validated(at, end - at);
    if (character > 0x10ffff || (character < 0x80 && is_hidden(character))) {
        g_string_append_printf(out, "\\x%02x", byte);
        return at + 1;
    }
    if (is_hidden(character))
        g_string_append_printf(out, character > 0xffff ? "\\U%08x" : "\\u%04x", character);
    else
        g_string_append_unichar(out, character);
    return g_utf8_next_char(at);
}

char *text_safe(const char *text, gssize len)
{
    const char *end = text + (len < 0 ? strlen(text) : (size_t)len);
    GString *out = g_string_sized_new(end - text);
    while (text < end)
        text = append_safe(out, text, end);
    return g_string_free(out, FALSE);
}

int text_char_width(gunichar character)
{
    if (character >= ' ' && character <= '~')
        return 1;
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

int text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += text_char_width(g_utf8_get_char(text));
    return width;
}

char *text_line(const char *text, int columns)
{
    const char *end = text + strlen(text);
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    GString *out = g_string_new(NULL);
    gsize cut = 0; /* the longest prefix that leaves room for the ellipsis */
    int width = 0;
    while (text < end && width <= columns) {
        gsize start = out->len;
        if (*text == '\n' || *text == '\t')
            g_string_append(out, *text++ == '\n' ? "\\n" : " ");
        else
            text = append_safe(out, text, end);
        width += text_width(out->str + start);
        if (width < columns)
            cut = out->len;
    }
    if (width > columns)
        g_string_append(g_string_truncate(out, cut), columns > 0 ? ELLIPSIS : "");
    return g_string_free(out, FALSE);
}

int text_index(const char *const *words, const char *word)
{
    for (int i = 0; word && words[i]; i++) {
        if (strcmp(words[i], word) == 0)
            return i;
    }
    return -1;
}

int text_choice(const char *const *words, const char *word)
{
    int index = text_index(words, word);
    return index < 0 ? 0 : index;
}

/* Levenshtein distance, ignoring case. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t len = strlen(to);
    g_autofree size_t *row = g_new(size_t, len + 1);
    for (size_t j = 0; j <= len; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= len; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[len];
}

/* An abbreviation counts as one slip. */
static size_t slips(const char *word, const char *choice)
{
    return strlen(word) >= 3 && g_str_has_prefix(choice, word) ? 1 : edit_distance(word, choice);
}

gboolean text_resembles(const char *word, const char *choice)
{
    size_t len = strlen(word);
    return slips(word, choice) <= (len < 4 ? 1 : MAX(2, len / 3));
}

char *text_suggest(const char *word, const char *const *choices)
{
    const char *nearest = NULL;
    for (const char *const *choice = choices; *choice; choice++) {
        if (text_resembles(word, *choice) &&
            (!nearest || slips(word, *choice) < slips(word, nearest)))
            nearest = *choice;
    }
    if (nearest)
        return g_strdup_printf("did you mean \"%s\"?", nearest);
    if (!choices[0])
        return g_strdup("there are none");
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    return g_strconcat("expected one of: ", list, NULL);
}

gboolean text_path_is_within(const char *path, const char *folder)
{
    size_t len = strlen(folder);
    return strncmp(path, folder, len) == 0 && (path[len] == '\0' || path[len] == '/');
}

char *text_sha256(const void *data, size_t len)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256(data, len, digest);
    char hex[2 * sizeof digest + 1];
    OPENSSL_buf2hexstr_ex(hex, sizeof hex, NULL, digest, sizeof digest, '\0');
    return g_ascii_strdown(hex, -1);
}

char *text_copy_bytes(GBytes *bytes)
{
    gsize len = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &len) : NULL;
    return g_string_free(g_string_new_len(data, (gssize)len), FALSE);
}

const char *text_skip_mark(const char *text)
{
    return g_str_has_prefix(text, "\xef\xbb\xbf") ? g_utf8_next_char(text) : text;
}

char *text_from_bytes(const char *data, size_t len)
{
    GString *out = g_string_sized_new(len);
    for (size_t at = 0; at < len; at++) {
        const char *end = NULL;
        g_utf8_validate_len(data + at, len - at, &end);
        g_string_append_len(out, data + at, end - (data + at));
        at = end - data;
        if (at == len)
            break;
        gboolean alternates = (at >= 2 && !data[at - 2]) || (at + 2 < len && !data[at + 2]);
        if (data[at] || !alternates)
            g_string_append_unichar(out, data[at] ? (guchar)data[at] : '\n');
    }
    return g_string_free(out, FALSE);
}
