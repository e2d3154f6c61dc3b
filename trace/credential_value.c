/* Entropy does not tell a short secret from a long identifier. Neighbouring characters do: in words
 * few pairs are odd, and in generated text most are. */
#include "trace/credential_value.h"

#include "trace/credential_text.h"

#define MAX_READ_LEN 200
#define MIN_RANDOM_LEN 8
#define MIN_PASSPHRASE_LEN 16
#define MIN_HEX_LEN 16
#define MIN_PASSWORD_LEN 6
#define MIN_DISTINCTIVE_LEN 12
#define LONG_RUN_LEN 16

/* For each letter, those that follow it in 97.5% of the pairs in the words of source code. */
static const char *const usual_followers[] = {
    "bcdefgiklmnprstuvwxy",
    "abcdeijlorsuy",
    "acdehiklorstuy",
    "abcdefilnorsuy",
    "abcdefgilmnopqrstvwxy",
    "acdefilorstuy",
    "aeghilnorsu",
    "aeiortu",
    "abcdefgklmnoprstvxz",
    "eou",
    "aeilns",
    "adefilopstuvy",
    "abeilmopsu",
    "acdefgiklmnopstuvy",
    "abcdefgiklmnoprstuvw",
    "aehiloprstuy",
    "u",
    "acdefgiklmnoprstuvwy",
    "acdefhiklmnopstuwy",
    "acdefhilmoprstuwy",
    "abcdefgilmnoprst",
    "aeio",
    "aehinors",
    "acefipt",
    "einpst",
    "e",
};

/* A value made of words is no secret if one of these is among them. */
static const char *const placeholder_words[] = {
    "changeit", "changeme", "example",  "here", "insert", "masked", "placeholder",
    "redacted", "replace",  "required", "todo", "your",   NULL,
};

/* These say as much only in a short value or a sentence: a passphrase may well hold them. */
static const char *const everyday_words[] = {
    "any",     "bool",   "boolean", "change",    "dummy",  "empty",    "enter",
    "fake",    "false",  "foo",     "hashed",    "hidden", "include",  "invalid",
    "is",      "latest", "mock",    "must",      "nil",    "no",       "none",
    "not",     "null",   "number",  "off",       "omit",   "optional", "origin",
    "sample",  "str",    "string",  "test",      "the",    "true",     "undefined",
    "unknown", "unset",  "value",   "workspace", "yes",    NULL,
};

static gboolean is_odd_pair(const char *pair)
{
    if (!g_ascii_isalpha(pair[0]) || !g_ascii_isalpha(pair[1]))
        return g_ascii_isalpha(pair[0]) || g_ascii_isalpha(pair[1]);
    /* A capital starts a word only if small letters follow it. */
    if (g_ascii_islower(pair[0]) && g_ascii_isupper(pair[1]))
        return !g_ascii_islower(pair[2]) || !g_ascii_islower(pair[3]);
    return !strchr(usual_followers[(pair[0] | 0x20) - 'a'], pair[1] | 0x20);
}

static gboolean joins_words(char byte)
{
    return byte == '_' || byte == '-' || byte == '.' || byte == '/' || byte == ':';
}

/* Marks that join words count for nothing, and other marks as odd. `value` has a NUL after it. */
static gboolean has_odd_pairs(Slice value)
{
    size_t pairs = 0;
    size_t odd = 0;
    size_t case_changes = 0;
    for (const char *at = value.data; at + 1 < value.data + value.len; at++) {
        if (joins_words(at[0]) || joins_words(at[1]) ||
            (g_ascii_isdigit(at[0]) && g_ascii_isdigit(at[1])))
            continue;
        pairs++;
        odd += is_odd_pair(at);
        case_changes += g_ascii_islower(at[0]) && g_ascii_isupper(at[1]);
    }
    if (pairs + 1 < MIN_RANDOM_LEN)
        return FALSE;
    /* The shorter it is, the likelier an abbreviation. */
    return odd >= 4 && 4 * odd + case_changes >= pairs + 7;
}

static gboolean is_hex(Slice value)
{
    size_t digits = count_bytes(value, G_ASCII_XDIGIT);
    return digits >= MIN_HEX_LEN && digits == count_bytes(value, G_ASCII_ALNUM) &&
           count_bytes(value, G_ASCII_DIGIT) && count_bytes(value, G_ASCII_ALPHA);
}

/* As a whole, or in one long run beside words: prod-3fa85f6457174562. */
static gboolean is_random(Slice value)
{
    if (count_bytes(value, G_ASCII_GRAPH) != value.len)
        return FALSE;
    if (is_hex(value) || has_odd_pairs(value))
        return TRUE;
    for (Span run = {0}; run.start < value.len; run.start = ++run.end) {
        while (g_ascii_isalnum(byte_at(value, run.end)))
            run.end++;
        Slice part = slice_of_span(value, run);
        if (part.len >= LONG_RUN_LEN && (is_hex(part) || has_odd_pairs(part)))
            return TRUE;
    }
    return FALSE;
}

/* ${NAME}, $(command), {{ name }}, {name}, <name>, %(name)s, %NAME%, and what was left out. */
static gboolean has_hole(Slice value)
{
    static const char *const marks[] = {"${", "#{", "...", "***", "xxxxx", "XXXXX", "…", REDACTED};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (strstr(value.data, marks[i]) &&
            (i > 1 || strchr(value.data, '}') || has_at(value, 0, marks[i])))
            return TRUE;
    }
    if (has_at(value, 0, "$(") || has_at(value, 0, "{{") || has_at(value, 0, "%("))
        return TRUE;
    const char *open = strchr(value.data, '{');
    if (open && open[1 + strspn(open + 1, G_CSET_a_2_z G_CSET_A_2_Z "_.")] == '}')
        return TRUE;
    char last = value.data[value.len - 1];
    return (value.data[0] == '<' && last == '>') || (value.data[0] == '%' && last == '%');
}

static gboolean is_among(const char *word, const char *const *words)
{
    for (; *words; words++) {
        if (**words == *word && strcmp(*words, word) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean has_placeholder_word(Slice value)
{
    gboolean may_be_passphrase = value.len >= MIN_PASSPHRASE_LEN && !strchr(value.data, ' ');
    char word[MAX_READ_LEN];
    size_t len = 0;
    for (size_t at = 0; at <= value.len; at++) {
        char byte = value.data[at];
        gboolean is_hump = g_ascii_isupper(byte) && g_ascii_islower(byte_at(value, at - 1));
        if (len && (is_hump || !g_ascii_isalpha(byte))) {
            word[len] = '\0';
            if (is_among(word, placeholder_words) || g_str_has_prefix(word, "xxx") ||
                (!may_be_passphrase && is_among(word, everyday_words)))
                return TRUE;
            len = 0;
        }
        if (g_ascii_isalpha(byte))
            word[len++] = (char)(byte | 0x20);
    }
    return FALSE;
}

/* 3.0.5, ^3.0.5, >=1.2.0-beta.1 */
static gboolean is_version(Slice value)
{
    size_t start = skip(value, 0, "^~<>= v");
    size_t dot = skip(value, start, G_CSET_DIGITS);
    return dot > start &&
           (value.data[dot] == '.' ? is_one_of(value.data[dot + 1], G_CSET_DIGITS "x")
                                   : is_one_of(value.data[0], "^~>"));
}

/* Where the secret is kept, or the name of a variable that holds it. */
static gboolean is_reference(Slice value)
{
    size_t name = skip(value, 0, "$");
    size_t end = skip(value, name, G_CSET_A_2_Z G_CSET_DIGITS "_");
    return (end == value.len && strchr(value.data, '_') && g_ascii_isupper(value.data[name])) ||
           has_at(value, skip(value, 0, G_CSET_a_2_z), "://") || has_at(value, 0, "./") ||
           has_at(value, 0, "../") || has_at(value, 0, "~/") || has_at(value, 0, "arn:") ||
           has_at(value, 0, "urn:") || has_at(value, 0, "ENC[") || has_at(value, 0, "npm:");
}

/* A regular expression, a string of escaped bytes, or a number as C writes it. */
static gboolean is_notation(Slice value)
{
    return strchr(value.data, '\\') != strrchr(value.data, '\\') ||
           (has_at(value, 0, "0x") && value.len < 2 * MIN_HEX_LEN);
}

/* As in a manual's https://user:password@host. */
static gboolean names_itself(Slice value)
{
    return g_ascii_strcasecmp(value.data, "password") == 0 ||
           g_ascii_strcasecmp(value.data, "pass") == 0 ||
           g_ascii_strcasecmp(value.data, "pwd") == 0;
}

static gboolean stands_in(Slice value, Slice escaped)
{
    return !count_bytes(value, G_ASCII_ALNUM) || has_hole(value) || is_reference(value) ||
           is_notation(value) || memmem(escaped.data, escaped.len, REDACTED, strlen(REDACTED));
}

gboolean credential_value_is_random(Slice escaped)
{
    if (escaped.len < MIN_RANDOM_LEN)
        return FALSE;
    char buffer[MAX_READ_LEN];
    Slice value = unescape(escaped, buffer, sizeof buffer);
    return is_random(value) && !stands_in(value, escaped);
}

ValueKind credential_value_kind(Slice escaped)
{
    char buffer[MAX_READ_LEN];
    Slice value = unescape(escaped, buffer, sizeof buffer);
    if (stands_in(value, escaped))
        return VALUE_PLACEHOLDER;
    if (is_random(value))
        return VALUE_RANDOM;
    size_t digits = count_bytes(value, G_ASCII_DIGIT);
    if (is_one_of(buffer[0], "$%<{[(/\\:?`*-.") || names_itself(value) || is_version(value) ||
        strstr(buffer, "%s") || has_at(value, 0, "required|") ||
        (!digits && has_placeholder_word(value)))
        return VALUE_PLACEHOLDER;
    gboolean is_chosen = value.len >= MIN_PASSWORD_LEN && count_bytes(value, G_ASCII_ALPHA) &&
                         !count_bytes(value, G_ASCII_SPACE) &&
                         (digits || strpbrk(buffer + 1, "!@#$%^"));
    return is_chosen ? VALUE_PASSWORD : VALUE_WORDS;
}

gboolean credential_is_distinctive(Slice value)
{
    ValueKind kind = credential_value_kind(value);
    if (kind != VALUE_PASSWORD)
        return kind == VALUE_RANDOM;
    return value.len >= MIN_DISTINCTIVE_LEN ||
           (count_bytes(value, G_ASCII_LOWER) && count_bytes(value, G_ASCII_DIGIT) &&
            skip_word(value, 0, "./:") < value.len);
}
