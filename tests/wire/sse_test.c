#include "tests/unit.h"

#include "wire/sse.h"

static void assert_events(const char *stream, const char *expected)
{
    SseReader reader = sse_reader(stream, strlen(stream));
    g_autoptr(GString) data = g_string_new(NULL);
    g_autoptr(GString) all = g_string_new(NULL);
    while (sse_next(&reader, data))
        g_string_append_printf(all, "<%s>", data->str);
    assert_string_equal(all->str, expected);
}

static void every_line_ending_frames_alike(void **state)
{
    assert_events("data: a\ndata: b\n\ndata: c\n\n", "<a\nb><c>");
    assert_events("data: a\r\ndata: b\r\n\r\ndata: c\r\n\r\n", "<a\nb><c>");
    assert_events("data: a\rdata: b\r\rdata: c\r\r", "<a\nb><c>");
    assert_events("\xef\xbb\xbf"
                  "data: a\ndata: b\n\ndata: c",
                  "<a\nb><c>");
}

static void one_space_after_the_colon_is_optional(void **state)
{
    assert_events("data:a\n\ndata:  b\n\ndata\n\n", "<a>< b><>");
}

static void comments_and_other_fields_are_not_data(void **state)
{
    assert_events(": data: no\n\nevent: x\ndatabase: no\nid: 1\ndata: yes\n\nretry: 1\n\n",
                  "<yes>");
}

static void a_line_of_megabytes_is_one_event(void **state)
{
    g_autofree char *line = g_strnfill(3 << 20, 'x');
    g_autofree char *stream = g_strconcat("data: ", line, "\n\n", NULL);
    g_autofree char *expected = g_strconcat("<", line, ">", NULL);
    assert_events(stream, expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_line_ending_frames_alike),
        cmocka_unit_test(one_space_after_the_colon_is_optional),
        cmocka_unit_test(comments_and_other_fields_are_not_data),
        cmocka_unit_test(a_line_of_megabytes_is_one_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
