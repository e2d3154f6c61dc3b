#include "run/key_filter.h"

#include <zstd.h>

#include "tests/unit.h"
#include "trace/format.h"
#include "trace/redact.h"

#define KEY "made-up/key+that-stays-outside"
#define DELTA(text) "data: {\"delta\":{\"text\":\"" text "\"}}\n\n"

static void append(GString *out, GBytes *bytes /* taken */)
{
    assert_non_null(bytes);
    g_string_append_len(out, slice_of_bytes(bytes).data, (gssize)g_bytes_get_size(bytes));
    g_bytes_unref(bytes);
}

static KeyFilter *start(const char *coding)
{
    KeyFilter *filter = key_filter_new(KEY);
    g_autoptr(GPtrArray) headers = http_headers_new();
    if (coding)
        http_headers_add(headers, "Content-Encoding", coding);
    g_autoptr(GPtrArray) kept = key_filter_head(filter, headers);
    assert_int_equal(kept->len, 0);
    return filter;
}

/* In pieces of every size. */
static void assert_passes(const char *coding, Slice body, const char *expected)
{
    for (size_t size = 1; size <= body.len; size++) {
        KeyFilter *filter = start(coding);
        g_autoptr(GString) out = g_string_new(NULL);
        for (size_t at = 0; at < body.len; at += size)
            append(out, key_filter_feed(filter, body.data + at, MIN(size, body.len - at), NULL));
        append(out, key_filter_finish(filter, NULL));
        assert_string_equal(out->str, expected);
        key_filter_free(filter);
    }
}

static void the_key_goes_however_it_is_written_and_nothing_else_does(void **state)
{
    static const char *const replies[][2] = {
        {"{\"error\":\"bad key " KEY ".\"}", "{\"error\":\"bad key " REDACTED ".\"}"},
        {"\"made-up\\/key+that-stays-outside\"", "\"" REDACTED "\""},
        {"?k=made-up%2Fkey%2Bthat-stays-outside\n", "?k=" REDACTED "\n"},
        {"it starts with made-up/key+that-st...", "it starts with " REDACTED "..."},
        {"got bWFkZS11cC9rZXkrdGhhdC1zdGF5cy1vdXRzaWRl", "got " REDACTED},
        {DELTA("a m") DELTA("ade-up/key+") DELTA("that-stays-outside b"),
         DELTA("a " REDACTED) DELTA("") DELTA(" b")},
        {DELTA("DB_PASSWORD=Zq7Lm2Xw9Rt4 m"), DELTA("DB_PASSWORD=Zq7Lm2Xw9Rt4 m")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++)
        assert_passes(NULL, (Slice){replies[i][0], strlen(replies[i][0])}, replies[i][1]);
}

static void a_compressed_reply_is_read_or_else_withheld(void **state)
{
    char packed[200];
    size_t len = ZSTD_compress(packed, sizeof packed, "no " KEY "\n", strlen("no " KEY "\n"), 1);
    assert_passes("zstd", (Slice){packed, len}, "no " REDACTED "\n");

    KeyFilter *filter = start("unheard-of");
    g_autoptr(GBytes) early = key_filter_feed(filter, "a\n", 2, NULL);
    assert_int_equal(g_bytes_get_size(early), 0);
    g_autoptr(GError) error = NULL;
    assert_null(key_filter_finish(filter, &error));
    assert_contains(error->message, "unheard-of");
    key_filter_free(filter);
}

static void events_are_passed_on_as_they_come(void **state)
{
    KeyFilter *filter = start(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    append(out, key_filter_feed(filter, DELTA("one"), strlen(DELTA("one")), NULL));
    assert_string_equal(out->str, DELTA("one"));
    key_filter_free(filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_key_goes_however_it_is_written_and_nothing_else_does),
        cmocka_unit_test(a_compressed_reply_is_read_or_else_withheld),
        cmocka_unit_test(events_are_passed_on_as_they_come),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
