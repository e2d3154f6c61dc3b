#include "base/document.h"

#include "base/error.h"
#include "tests/unit.h"

static const SchemaField fields[] = {
    {"name", &schema_text, TRUE, "what it is called"},
    {"count", SCHEMA_RANGE(1, 9), FALSE, "how many"},
    {"mode", SCHEMA_CHOICE("approve", "reject"), FALSE, "the answer"},
    {"match", &schema_pattern, FALSE, "a pattern"},
    {"args", &schema_text_list, FALSE, "words"},
    {"data", &schema_any, FALSE, "anything"},
    {0},
};
static const Schema schema = {.kind = SCHEMA_RECORD, .fields = fields};

static void assert_loads(const char *text, const char *json)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Document) document = document_parse("f.yaml", text, strlen(text), &schema, &error);
    g_autofree char *printed = document ? json_print(document->root) : g_strdup(error->message);
    assert_string_equal(printed, json);
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_null(document_parse("f.yaml", text, strlen(text), &schema, &error));
    assert_true(g_error_matches(error, GATEPOST_ERROR, ERROR_INPUT));
    assert_contains(error->message, message);
}

static void the_schema_decides_the_type_of_a_scalar(void **state)
{
    assert_loads("name: 1.10\ncount: '3'\nargs:\ndata: [1.10, '2', true, ~]",
                 "{\"name\":\"1.10\",\"count\":3,\"args\":[],\"data\":[1.10,\"2\",true,null]}");
}

static void a_bom_and_crlf_change_nothing(void **state)
{
    assert_loads("\xef\xbb\xbfname: |\r\n  a\r\n  b\r\n", "{\"name\":\"a\\nb\\n\"}");
}

static void own_keys_win_over_merged_ones(void **state)
{
    assert_loads("name: x\ndata: [&a {k: 1, m: 2}, {<<: *a, k: 3}]",
                 "{\"name\":\"x\",\"data\":[{\"k\":1,\"m\":2},{\"k\":3,\"m\":2}]}");
}

static void mistakes_are_named_with_their_place(void **state)
{
    assert_refused("name: x\ncuont: 1",
                   "f.yaml:2:1: unknown key \"cuont\" (did you mean \"count\"?)");
    assert_refused("name: x\ncount: 10", "f.yaml:2:8: expected a whole number from 1 to 9");
    assert_refused("name: x\nmode: aprove", "f.yaml:2:7: unknown value \"aprove\"");
    assert_refused("name: x\nmatch: (", "f.yaml:2:8: ");
    assert_refused("name: x\nargs: one", "f.yaml:2:7: expected a list");
    assert_refused("name: x\nname: y", "f.yaml:2:1: \"name\" is given twice");
    assert_refused("count: 1", "\"name\" is missing: what it is called");
    assert_refused("name: x\n---\nname: y", "a second document");
    assert_refused("name: x\ndata: caf\xe9 x", "save the file as UTF-8");
    assert_refused("name: \"a\\0b\"", "NUL");
}

static void a_leading_bang_needs_quotes(void **state)
{
    const char *advice = "f.yaml:1:7: YAML drops a leading ! as a tag; put quotes around";
    assert_refused("name: ! test -e f", advice);
    assert_refused("name: !important x", advice);
    assert_refused("name: ! [ -e f ] && true", advice);
    assert_refused("name: ! { a; }", advice);
    assert_refused("args: [a, !*.log]", "put quotes around");
    assert_loads("name: '! a'\nargs: [!!str 1, b !c]",
                 "{\"name\":\"! a\",\"args\":[\"1\",\"b !c\"]}");
}

static void aliases_that_loop_or_explode_are_refused(void **state)
{
    assert_refused("name: x\ndata: &a [*a]", "an alias holds itself");
    g_autoptr(GString) text = g_string_new("name: x\ndata:\n- &a0 [x, x]\n");
    for (int i = 0; i < 40; i++)
        g_string_append_printf(text, "- &a%d [*a%d, *a%d]\n", i + 1, i, i);
    assert_refused(text->str, "with aliases expanded");
}

static void deep_nesting_is_refused(void **state)
{
    g_autofree char *brackets = g_strnfill(100000, '[');
    assert_refused(brackets, "nested more than");
}

static void a_later_check_can_blame_a_value(void **state)
{
    const char *text = "name: x\nargs: [a, b]";
    g_autoptr(Document) document = document_parse("f.yaml", text, strlen(text), &schema, NULL);
    g_autoptr(GError) error = NULL;
    document_fail(document, json_get(document->root, "args.1"), &error, "not %s", "this");
    assert_string_equal(error->message, "f.yaml:2:11: not this");
}

static void an_endless_file_is_refused(void **state)
{
    g_autoptr(GError) error = NULL;
    assert_null(document_read_file("/dev/zero", &error));
    assert_contains(error->message, "/dev/zero");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_schema_decides_the_type_of_a_scalar),
        cmocka_unit_test(a_bom_and_crlf_change_nothing),
        cmocka_unit_test(own_keys_win_over_merged_ones),
        cmocka_unit_test(mistakes_are_named_with_their_place),
        cmocka_unit_test(a_leading_bang_needs_quotes),
        cmocka_unit_test(aliases_that_loop_or_explode_are_refused),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(a_later_check_can_blame_a_value),
        cmocka_unit_test(an_endless_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
