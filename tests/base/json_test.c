#include "base/json.h"

#include "tests/unit.h"

static cJSON *parse(const char *text)
{
    return json_parse(text, strlen(text));
}

static void assert_prints(const cJSON *value, const char *expected)
{
    g_autofree char *printed = json_print(value);
    assert_string_equal(printed, expected);
}

static void numbers_print_as_they_were_written(void **state)
{
    const char *text = "[9007199254740993,5000000000000001,1.0,1e2,0.30000000000000004,-0]";
    g_autoptr(cJSON) value = parse(text);
    assert_prints(value, text);
    assert_true(json_int(value, "0", 0) == 9007199254740993);
}

static void loosely_spelled_numbers_print_as_valid_json(void **state)
{
    g_autoptr(cJSON) value = parse("[01,2.]");
    assert_prints(value, "[1,2]");
}

static void nul_and_lone_surrogates_do_not_cut_a_string(void **state)
{
    g_autoptr(cJSON) value = parse("[\"a\\u0000b\",\"\\ud83dx\",\"\\ude00\",\"\\ud83d\\ude00\"]");
    assert_string_equal(json_text(value, "0"), "a\uFFFDb");
    assert_string_equal(json_text(value, "1"), "\uFFFDx");
    assert_string_equal(json_text(value, "2"), "\uFFFD");
    assert_string_equal(json_text(value, "3"), "\U0001F600");
}

static void anything_but_one_whole_value_is_refused(void **state)
{
    static const char *const texts[] = {"",       " ",  "{} junk", "{}{}", "\"a\\uZZZZb\"",
                                        "\"open", "[1,"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_null(parse(texts[i]));
    assert_null(json_parse("1\0", 2));
}

static void no_prefix_of_a_document_is_read_past_its_end(void **state)
{
    const char *text = "{\"a\\n\":[\"\\ud83d\\ude00\",-1.5e3,true]}";
    for (size_t len = 1; len < strlen(text); len++) {
        g_autofree char *prefix = g_memdup2(text, len);
        assert_null(json_parse(prefix, len));
    }
}

static void control_characters_and_stray_bytes_are_escaped(void **state)
{
    g_autoptr(cJSON) value = cJSON_CreateString("\x1b[2J\n\x7f\xc2\x9b\xff é");
    assert_prints(value, "\"\\u001b[2J\\n\\u007f\\u009b\\ufffd é\"");
}

static void getters_follow_paths_and_accept_the_wrong_type(void **state)
{
    g_autoptr(cJSON) value = parse("{\"a\":[{\"b\":\"x\"},false],\"c.d\":1}");
    assert_true(json_is(value, "a.0.b", "x"));
    assert_null(json_get(value, "A"));
    assert_null(json_text(value, "a.0.b.deeper"));
    assert_null(json_text(NULL, "a"));
    assert_int_equal(json_int(value, "a.0.b", 7), 7);
    assert_int_equal(json_maybe(value, "a.1"), MAYBE_FALSE);
    assert_int_equal(json_maybe(value, "a.2"), MAYBE_UNKNOWN);
    assert_non_null(json_member(value, "c.d"));
}

static void merging_joins_objects_and_replaces_the_rest(void **state)
{
    g_autoptr(cJSON) value = parse("{\"o\":{\"a\":1,\"b\":2},\"l\":[1]}");
    g_autoptr(cJSON) overlay = parse("{\"o\":{\"b\":3},\"l\":[2],\"n\":null}");
    json_merge(value, overlay);
    assert_prints(value, "{\"o\":{\"a\":1,\"b\":3},\"l\":[2],\"n\":null}");
}

static void setters_replace_and_keep_all_64_bits(void **state)
{
    g_autoptr(cJSON) value = parse("{\"n\":1}");
    json_set_int(value, "n", G_MAXINT64);
    json_set_text(value, "t", NULL);
    assert_prints(value, "{\"n\":9223372036854775807,\"t\":null}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_print_as_they_were_written),
        cmocka_unit_test(loosely_spelled_numbers_print_as_valid_json),
        cmocka_unit_test(nul_and_lone_surrogates_do_not_cut_a_string),
        cmocka_unit_test(anything_but_one_whole_value_is_refused),
        cmocka_unit_test(no_prefix_of_a_document_is_read_past_its_end),
        cmocka_unit_test(control_characters_and_stray_bytes_are_escaped),
        cmocka_unit_test(getters_follow_paths_and_accept_the_wrong_type),
        cmocka_unit_test(merging_joins_objects_and_replaces_the_rest),
        cmocka_unit_test(setters_replace_and_keep_all_64_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
