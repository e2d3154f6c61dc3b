/* A key holds no line break, so whole lines can go. Only a stream's deltas can spread it over
 * several, so lines are held while the latest delta ends as the key begins. */
#include "run/key_filter.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "trace/redact.h"
#include "trace/stream_text.h"
#include "wire/coding.h"

struct KeyFilter {
    const char *key;
    Redactor *redactor;
    char *coding; /* of a body that must come whole to be read, or NULL */
    GString *held;
};

KeyFilter *key_filter_new(const char *key)
{
    KeyFilter *filter = g_new(KeyFilter, 1);
    key = key ? key : "";
    *filter = (KeyFilter){key, redactor_new_for_key(key), NULL, g_string_new(NULL)};
    return filter;
}

void key_filter_free(KeyFilter *filter)
{
    redactor_free(filter->redactor);
    g_free(filter->coding);
    g_string_free(filter->held, TRUE);
    g_free(filter);
}

char *key_filter_text(KeyFilter *filter, const char *text)
{
    char *redacted = redactor_text(filter->redactor, text);
    return redacted ? redacted : g_strdup(text);
}

GPtrArray *key_filter_head(KeyFilter *filter, const GPtrArray *headers)
{
    g_autoptr(cJSON) joined = http_headers_to_json(headers);
    if (!json_is(joined, "content-encoding", "identity"))
        filter->coding = g_strdup(json_text(joined, "content-encoding"));
    GPtrArray *kept = http_headers_new();
    ARRAY_EACH (const HttpHeader, header, headers) {
        g_autofree char *in_name = redactor_text(filter->redactor, header->name);
        g_autofree char *value = key_filter_text(filter, header->value);
        if (!in_name && g_ascii_strcasecmp(header->name, "Content-Encoding") != 0 &&
            g_ascii_strcasecmp(header->name, "Content-Length") != 0)
            http_headers_add(kept, header->name, value);
    }
    return kept;
}

static size_t end_of(const StreamText *text)
{
    return g_array_index(text->fragments, Span, text->fragments->len - 1).end;
}

static gboolean may_go_on_with_key(const char *key, Slice lines)
{
    g_autoptr(GPtrArray) texts = stream_texts(lines);
    const StreamText *latest = NULL;
    ARRAY_EACH (const StreamText, text, texts)
        latest = latest && end_of(latest) > end_of(text) ? latest : text;
    for (size_t len = 1; latest && len < strlen(key) && len <= latest->joined->len; len++) {
        if (memcmp(latest->joined->str + latest->joined->len - len, key, len) == 0)
            return TRUE;
    }
    return FALSE;
}

GBytes *key_filter_feed(KeyFilter *filter, const char *data, size_t len, GError **error)
{
    GString *held = g_string_append_len(filter->held, data, (gssize)len);
    if (held->len > HTTP_MAX_BODY_BYTES) {
        g_string_truncate(held, 0);
        error_set(error, ERROR_RUN, "its reply is too long to be checked for the key");
        return NULL;
    }
    const char *last_break = filter->coding ? NULL : memrchr(data, '\n', len);
    size_t lines_len = last_break ? held->len - (data + len - last_break - 1) : 0;
    if (may_go_on_with_key(filter->key, (Slice){held->str, lines_len}))
        lines_len = 0;
    g_autoptr(GBytes) lines = g_bytes_new(held->str, lines_len);
    g_string_erase(held, 0, (gssize)lines_len);
    return redactor_body(filter->redactor, lines);
}

GBytes *key_filter_finish(KeyFilter *filter, GError **error)
{
    g_autoptr(GBytes) rest = g_bytes_new(filter->held->str, filter->held->len);
    g_autoptr(GBytes) plain = wire_decode(filter->coding, rest, error);
    return plain ? redactor_body(filter->redactor, plain) : NULL;
}
