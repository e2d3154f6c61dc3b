#include "base/text.h"

#include "tests/unit.h"

static void assert_text(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    g_free(actual);
}

static void what_could_steer_a_terminal_is_spelled_out(void **state)
{
    assert_text(text_safe("\x1b[2J\r\xc2\x9b\xff", -1), "\\x1b[2J\\x0d\\u009b\\xff");
    assert_text(text_safe("a\xe2\x80\xa8z", -1), "a\\u2028z");
    assert_text(text_safe("a\0b", 3), "a\\x00b");
    assert_text(text_safe("é\n\t", -1), "é\n\t");
}

static void what_could_steer_a_ci_server_is_spelled_out(void **state)
{
    assert_text(text_safe("::error::a\n \t\xc2\xa0::add-mask::b", -1),
                "\\x3a:error::a\n \t\xc2\xa0\\x3a:add-mask::b");
    assert_text(text_line("a ###[group] ##vso[task.complete]", 99),
                "a #\\x23#[group] \\x23#vso[task.complete]");
    assert_text(text_safe("section_start:1:a\r\x1b[0K", -1), "section_start:1:a\\x0d\\x1b[0K");
    assert_text(text_safe("::1 a::b ::c\n## [d] ##e", -1), "::1 a::b ::c\n## [d] ##e");
}

static void a_character_cut_by_the_length_is_stray_bytes(void **state)
{
    assert_text(text_safe("é", 1), "\\xc3");
}

static void a_line_is_cut_by_cells(void **state)
{
    assert_text(text_line("abcde\n", 5), "abcde");
    assert_text(text_line("abcdef", 5), "abcd…");
    assert_text(text_line("日本語です", 6), "日本…");
    assert_text(text_line("a\nb", 9), "a\\nb");
    assert_text(text_line("abc", 0), "");
    assert_int_equal(text_width("日e\xcc\x81"), 3);
}

static void a_slip_gets_the_nearest_choice_and_anything_else_the_list(void **state)
{
    const char *const choices[] = {"expect", "effect", "escalate", NULL};
    assert_text(text_suggest("efect", choices), "did you mean \"effect\"?");
    assert_text(text_suggest("esc", choices), "did you mean \"escalate\"?");
    assert_text(text_suggest("banana", choices), "expected one of: expect, effect, escalate");
}

static void hashes_are_sha256_in_hex(void **state)
{
    assert_text(text_sha256("abc", 3),
                "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_could_steer_a_terminal_is_spelled_out),
        cmocka_unit_test(what_could_steer_a_ci_server_is_spelled_out),
        cmocka_unit_test(a_character_cut_by_the_length_is_stray_bytes),
        cmocka_unit_test(a_line_is_cut_by_cells),
        cmocka_unit_test(a_slip_gets_the_nearest_choice_and_anything_else_the_list),
        cmocka_unit_test(hashes_are_sha256_in_hex),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
