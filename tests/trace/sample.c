#include "tests/trace/sample.h"

#include <unistd.h>

#include "tests/unit.h"
#include "wire/coding.h"

#define SAMPLE_TIME_US 1700000000123456

int sample_set_up(void **state)
{
    g_autofree char *folder = g_dir_make_tmp("gatepost-XXXXXX", NULL);
    *state = g_build_filename(folder, "a.trace.zst", NULL);
    return 0;
}

int sample_tear_down(void **state)
{
    g_autofree char *path = *state;
    g_autofree char *folder = g_path_get_dirname(path);
    unlink(path);
    return rmdir(folder);
}

char *sample_words(guint32 seed, size_t len)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    char *text = g_malloc0(len + 1);
    for (size_t i = 0; i < len; i++)
        text[i] = "abcdefghijklmnopqrstuvwxyz      "[g_rand_int(random) % 32];
    return text;
}

gboolean sample_append(TraceWriter *writer, const char *kind, const char *json)
{
    cJSON *fields = json_parse(json, strlen(json));
    assert_non_null(fields);
    json_set_text(fields, "kind", kind);
    g_autoptr(Event) event = event_from_json(fields);
    return trace_writer_write(writer, event, SAMPLE_TIME_US, NULL);
}

gboolean sample_append_exchange(TraceWriter *writer, gint64 number, const char *request,
                                const char *response)
{
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "kind", "exchange");
    json_set_int(fields, "exchange", number);
    g_autoptr(Event) event = event_from_json(fields);
    g_autoptr(GBytes) sent = g_bytes_new(request, strlen(request));
    g_autoptr(GBytes) received = g_bytes_new(response, strlen(response));
    return trace_writer_write_exchange(writer, event, SAMPLE_TIME_US, sent, received, NULL);
}

int sample_count(TraceReader *reader)
{
    int count = 0;
    for (Event *event; (event = trace_reader_read(reader)); count++)
        event_free(event);
    return count;
}

void sample_assert_body(TraceReader *reader, gint64 exchange, TraceSide side, const char *expected)
{
    g_autoptr(GBytes) body = trace_reader_body(reader, exchange, side, NULL);
    assert_non_null(body);
    assert_int_equal(g_bytes_get_size(body), strlen(expected));
    assert_true(!*expected ||
                memcmp(g_bytes_get_data(body, NULL), expected, strlen(expected)) == 0);
}

size_t sample_text_len(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) packed = g_mapped_file_get_bytes(file);
    g_autoptr(GBytes) text = wire_decode("zstd", packed, NULL);
    assert_non_null(text);
    return g_bytes_get_size(text);
}
