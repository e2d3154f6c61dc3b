#include "base/json_equal.h"

#include "tests/unit.h"

static cJSON *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return json_parse(json, strlen(json));
}

static void only_order_and_spelling_may_differ(void **state)
{
    static const struct {
        const char *left;
        const char *right;
        gboolean equal;
    } cases[] = {
        {"{'a':1,'b':[true,null],'c':{}}", "{'a':1,'c':{},'b':[true,null]}", TRUE},
        {"{'a':1,'b':2}", "{'b':1,'a':2}", FALSE},
        {"{'a':1,'b':2}", "{'a':1,'c':2}", FALSE},
        {"{'a':1,'b':2}", "{'b':2}", FALSE},
        {"{'a':1,'b':2}", "{'a':1}", FALSE},
        {"{'a':1}", "{}", FALSE},
        {"{'a':1}", "[1]", FALSE},
        {"[1,2]", "[2,1]", FALSE},
        {"[1,2]", "[1]", FALSE},
        {"[]", "{}", FALSE},
        {"'a'", "'A'", FALSE},
        {"[1.0]", "[1]", TRUE},
        {"null", "no JSON", FALSE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(cJSON) one = parse(cases[i].left);
        g_autoptr(cJSON) other = parse(cases[i].right);
        assert_int_equal(json_equal(one, other), cases[i].equal);
        assert_int_equal(json_equal(other, one), cases[i].equal);
    }
}

static void deep_objects_are_compared(void **state)
{
    g_autoptr(GString) text = g_string_new("1");
    for (int depth = 0; depth < 200; depth++)
        g_string_append(g_string_prepend(text, "{'a':"), "}");
    g_autoptr(cJSON) value = parse(text->str);
    g_autoptr(cJSON) copy = json_copy(value);
    assert_true(json_equal(value, copy));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_order_and_spelling_may_differ),
        cmocka_unit_test(deep_objects_are_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
