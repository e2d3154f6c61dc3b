#include "base/yaml_print.h"

#include "base/document.h"
#include "tests/unit.h"

static char *print(const char *json)
{
    g_autoptr(cJSON) value = json_parse(json, strlen(json));
    char *text = yaml_print(value);
    g_autoptr(Document) document = document_parse("x", text, strlen(text), &schema_any, NULL);
    assert_non_null(document);
    assert_true(cJSON_Compare(value, document->root, TRUE));
    return text;
}

static void lines_become_a_literal_block(void **state)
{
    g_autofree char *text = print("{\"steps\":[{\"write\":\"é.txt\",\"text\":\"a\\nb\\n\"}]}");
    assert_string_equal(text, "steps:\n- write: é.txt\n  text: |\n    a\n    b\n");
}

static void text_that_looks_like_something_else_reads_back_as_text(void **state)
{
    g_autofree char *text = print("{\"1\":[\"\",\"true\",\"1e3\",\"0x1F\",\"~\",\"{{home}}\","
                                  "\"a: b # c\",\" x\\n\\n\",true,12,null,{},[]]}");
    assert_contains(text, "- \"true\"\n");
}

static void control_characters_and_direction_overrides_are_escaped(void **state)
{
    g_autofree char *text = print("[\"\\u001b[2J\\n\",\"a\\u202eb\"]");
    assert_string_equal(text, "- \"\\e[2J\\n\"\n- \"a\\u202Eb\"\n");
}

static void a_command_for_a_ci_server_is_escaped_and_reads_back(void **state)
{
    g_autofree char *text = print("[\"ls\\n::error::a\\n\",\"b##[error]\"]");
    assert_string_equal(text, "- \"ls\\n::error::a\\n\"\n- \"b\\x23#[error]\"\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_become_a_literal_block),
        cmocka_unit_test(text_that_looks_like_something_else_reads_back_as_text),
        cmocka_unit_test(a_command_for_a_ci_server_is_escaped_and_reads_back),
        cmocka_unit_test(control_characters_and_direction_overrides_are_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
