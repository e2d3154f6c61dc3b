/* What the scan finds is remembered first and looked for afterwards, since a credential may stand
 * bare before it is named. */
#include "trace/redactor.h"
#include "trace/credential_base64.h"
#include "trace/credential_value.h"
#include "trace/spans.h"

/* Dummy keys such as "not-needed" are ordinary words elsewhere; long ones are not. */
#define MIN_HEADER_WORD_LEN 16
#define MAX_ENCODINGS 2
#define KEY_PART_LEN 16

Redactor *redactor_new(void)
{
    Redactor *redactor = g_new0(Redactor, 1);
    redactor->scanner = credential_scanner_new();
    redactor->known = credential_set_new();
    return redactor;
}

static void add_parts(CredentialSet *set, const char *text)
{
    size_t len = strlen(text);
    for (size_t at = 0; at + MIN(len, KEY_PART_LEN) <= len && len; at++) {
        Slice part = {text + at, MIN(len, KEY_PART_LEN)};
        if (start_of_escape(slice_of_text(text), at + part.len) == at + part.len)
            credential_set_add(set, part);
    }
}

Redactor *redactor_new_for_key(const char *key)
{
    /* How the marks in it are written by the common encoders of JSON, URLs and HTML. */
    static const char *const forms[][3] = {
        {"+", "/", "="},       {"+", "\\/", "="},     {"+", "/", "\\u003d"},
        {"\\u002B", "/", "="}, {"%2B", "%2F", "%3D"}, {"+", "&#x2F;", "&#x3D;"},
    };
    Redactor *redactor = g_new0(Redactor, 1);
    redactor->known = credential_set_new();
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GString) text = g_string_new(key);
        for (size_t mark = 0; mark < G_N_ELEMENTS(*forms); mark++)
            g_string_replace(text, forms[0][mark], forms[i][mark], 0);
        add_parts(redactor->known, text->str);
    }
    return redactor;
}

void redactor_free(Redactor *redactor)
{
    if (!redactor)
        return;
    credential_set_free(redactor->known);
    g_free(redactor->scanner);
    g_free(redactor);
}

/* Only what JSON cannot hold outside a string, and what cannot reach beyond one. */
static void remember(Redactor *redactor, Slice value)
{
    if (value.len <= MAX_VALUE_LEN && count_bytes(value, G_ASCII_GRAPH) == value.len &&
        !memchr(value.data, '"', value.len) && start_of_escape(value, value.len) == value.len &&
        skip(value, 0, G_CSET_DIGITS "eE+-.,[]{}") < value.len)
        redactor->learned += credential_set_add(redactor->known, value);
}

/* As it is written, and as it reads without JSON's escapes or a URL's. */
static void learn(Redactor *redactor, Slice value)
{
    remember(redactor, value);
    if (!memchr(value.data, '\\', value.len) && !memchr(value.data, '%', value.len))
        return;
    g_autofree char *plain = g_malloc(value.len + 1);
    remember(redactor, unescape(value, plain, value.len + 1));
    g_autofree char *decoded = g_uri_unescape_string(plain, NULL);
    if (decoded)
        remember(redactor, slice_of_text(decoded));
}

void redactor_learn_value(Redactor *redactor, Slice value)
{
    if (credential_is_distinctive(value))
        learn(redactor, value);
}

/* Basic authentication is the base64 of USER:PASSWORD. */
static void learn_basic(Redactor *redactor, const char *encoded)
{
    g_autofree char *login = base64_decode_text(slice_of_text(encoded));
    const char *colon = login ? strchr(login, ':') : NULL;
    if (colon)
        redactor_learn_value(redactor, slice_of_text(colon + 1));
}

/* A scheme, the name of a parameter and the list of the headers that AWS signs are no secret. */
static void learn_words(Redactor *redactor, const char *value)
{
    size_t scheme_len = strspn(value, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-");
    if (g_ascii_strncasecmp(value, "basic ", strlen("basic ")) == 0)
        learn_basic(redactor, value + scheme_len);
    if (value[scheme_len] == ' ' && scheme_len <= strlen("AWS4-ECDSA-P256-SHA256"))
        value += scheme_len;
    while (*value) {
        Slice word = {value, strcspn(value, " ;,=\"")};
        gboolean is_name = value[word.len] == '=' && !is_one_of(value[word.len + 1], "=;, ") &&
                           value[word.len + 1];
        if (g_str_has_prefix(value, "SignedHeaders="))
            word.len = strcspn(value, ", ");
        else if (!is_name && (credential_is_distinctive(word) || word.len >= MIN_HEADER_WORD_LEN))
            learn(redactor, word);
        value += word.len + (value[word.len] != '\0');
    }
}

gboolean redactor_learn_header(Redactor *redactor, const char *name, const char *value)
{
    if (!credential_is_header(name))
        return FALSE;
    /* A cookie's attributes, such as its domain, are no secret. */
    gboolean has_attributes = g_ascii_strcasecmp(name, "set-cookie") == 0;
    g_autofree char *secret = g_strndup(value, strcspn(value, has_attributes ? ";" : ""));
    learn_words(redactor, secret);
    return TRUE;
}

void redactor_find_encoded(Redactor *redactor, Slice text, Span part, GArray *found)
{
    for (Span run = {part.start, part.start};
         base64_find_text(within(text, part.end), run.end, &run);) {
        g_autofree char *decoded = base64_decode_text(slice_of_span(text, run));
        if (!decoded || credential_is_opaque(text, run.start))
            continue;
        redactor->encodings++;
        g_autoptr(GArray) inside = redactor_scan(redactor, slice_of_text(decoded));
        redactor->encodings--;
        if (inside->len)
            add_span(found, run);
    }
}

void redactor_learn_spans(Redactor *redactor, Slice text, const GArray *found)
{
    for (guint i = 0; i < found->len; i++)
        redactor_learn_value(redactor, slice_of_span(text, g_array_index(found, Span, i)));
}

GArray *redactor_find_in_part(Redactor *redactor, Slice text, Span part)
{
    GArray *found = spans_new();
    if (redactor->scanner)
        credential_scan(redactor->scanner, text, part, found);
    if (redactor->encodings < MAX_ENCODINGS)
        redactor_find_encoded(redactor, text, part, found);
    redactor_learn_spans(redactor, text, found);
    return found;
}

GArray *redactor_find_by_rules(Redactor *redactor, Slice text)
{
    return redactor_find_in_part(redactor, text, (Span){0, text.len});
}

GArray *redactor_add_known(Redactor *redactor, Slice text, GArray *found)
{
    credential_set_find(redactor->known, text, found);
    return spans_tidy(text, found);
}

GArray *redactor_scan(Redactor *redactor, Slice text)
{
    return redactor_add_known(redactor, text, redactor_find_by_rules(redactor, text));
}

char *redactor_text(Redactor *redactor, const char *text)
{
    g_autoptr(GArray) found = redactor_scan(redactor, slice_of_text(text));
    return spans_replace(slice_of_text(text), found);
}

void redactor_learn_text(Redactor *redactor, const char *text)
{
    g_array_unref(redactor_find_by_rules(redactor, slice_of_text(text)));
}

guint redactor_count_known(const Redactor *redactor)
{
    return redactor->learned;
}
