/* Fragments belong together if they have the same key and their lines have the same indexes, which
 * keeps parallel tool calls apart in all model APIs. */
#include "trace/stream_text.h"

#include <string.h>

static const char *const delta_keys[] = {
    "text",      "delta",    "content",   "partial_json",
    "arguments", "thinking", "reasoning", "reasoning_content",
    "refusal",   "response", "input",     "stringValue",
    "stdout",    "stderr",   "result",
};

typedef struct {
    guint key;
    Span span;
} Fragment;

typedef struct {
    Slice body;
    GPtrArray *texts;
    GHashTable *by_channel;
    /* Of the line being read: */
    GArray *fragments;
    guint indexes;
    gboolean repeats; /* it says again, whole, what deltas have said */
} StreamReader;

static void stream_text_free(gpointer data)
{
    StreamText *text = data;
    g_string_free(text->joined, TRUE);
    g_array_unref(text->fragments);
    g_free(text);
}

static gboolean is_stream(Slice body)
{
    static const char *const starts[] = {"data:", "event:", "id:", ":", "[", "\xef\xbb\xbf"};
    while (body.len && g_ascii_isspace(*body.data))
        body = (Slice){body.data + 1, body.len - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        if (body.len >= strlen(starts[i]) && memcmp(body.data, starts[i], strlen(starts[i])) == 0)
            return TRUE;
    }
    const char *end = body.data + body.len;
    for (const char *at = body.data; (at = memchr(at, '\n', end - at)) && ++at < end;) {
        if (*at == '{')
            return TRUE;
    }
    return FALSE;
}

static StreamText *text_of_channel(StreamReader *reader, guint channel)
{
    StreamText *text = g_hash_table_lookup(reader->by_channel, GUINT_TO_POINTER(channel));
    if (text)
        return text;
    text = g_new(StreamText, 1);
    *text = (StreamText){g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(Span))};
    g_ptr_array_add(reader->texts, text);
    g_hash_table_insert(reader->by_channel, GUINT_TO_POINTER(channel), text);
    return text;
}

static void end_line(StreamReader *reader)
{
    for (guint i = 0; !reader->repeats && i < reader->fragments->len; i++) {
        Fragment fragment = g_array_index(reader->fragments, Fragment, i);
        StreamText *text =
            text_of_channel(reader, reader->indexes * G_N_ELEMENTS(delta_keys) + fragment.key);
        g_string_append_len(text->joined, reader->body.data + fragment.span.start,
                            (gssize)(fragment.span.end - fragment.span.start));
        g_array_append_val(text->fragments, fragment.span);
    }
    g_array_set_size(reader->fragments, 0);
    reader->indexes = 0;
    reader->repeats = FALSE;
}

static gboolean span_is(Slice body, Span span, const char *word)
{
    return span.end - span.start == strlen(word) &&
           memcmp(body.data + span.start, word, strlen(word)) == 0;
}

static gboolean span_ends(Slice body, Span span, const char *word)
{
    size_t len = strlen(word);
    return span.end - span.start >= len && span_is(body, (Span){span.end - len, span.end}, word);
}

static void take_member(StreamReader *reader, Span key, Span value)
{
    Slice body = reader->body;
    if (span_is(body, key, "type"))
        reader->repeats |=
            span_ends(body, value, ".done") || span_is(body, value, "response.completed");
    for (guint i = 0; value.end > value.start && i < G_N_ELEMENTS(delta_keys); i++) {
        if (span_is(body, key, delta_keys[i]))
            g_array_append_val(reader->fragments, ((Fragment){i, value}));
    }
}

static Span string_from(Slice body, size_t start)
{
    size_t end = start;
    while (end < body.len && body.data[end] != '"' && body.data[end] != '\n')
        end += body.data[end] == '\\' ? 2 : 1;
    return (Span){start, MIN(end, body.len)};
}

/* Reads the string that opens at `at`, and its value if it is a key. Returns where it stopped. */
static size_t read_member(StreamReader *reader, size_t at)
{
    Slice body = reader->body;
    Span key = string_from(body, at + 1);
    at = key.end + 1;
    if (at >= body.len || body.data[at] != ':')
        return key.end;
    while (++at < body.len && body.data[at] == ' ')
        continue;
    if (at < body.len && body.data[at] == '"') {
        Span value = string_from(body, at + 1);
        take_member(reader, key, value);
        return value.end;
    }
    if (span_ends(body, key, "index")) {
        for (; at < body.len && g_ascii_isdigit(body.data[at]); at++)
            reader->indexes = reader->indexes * 31 + (body.data[at] - '0');
    }
    return at - 1;
}

GPtrArray *stream_texts(Slice body)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(stream_text_free);
    if (!is_stream(body))
        return texts;
    g_autoptr(GHashTable) by_channel = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) fragments = g_array_new(FALSE, FALSE, sizeof(Fragment));
    StreamReader reader = {body, texts, by_channel, fragments, 0, FALSE};
    for (size_t at = 0; at < body.len; at++) {
        if (body.data[at] == '"')
            at = read_member(&reader, at);
        if (at < body.len && (body.data[at] == '\n' || body.data[at] == '\r'))
            end_line(&reader);
    }
    end_line(&reader);
    return texts;
}
