#include "policy/config_file.h"

#include "tests/unit.h"

#define BOM "\xef\xbb\xbf"

static ConfigFile *parse(ConfigFormat format, const char *text)
{
    g_autoptr(GError) error = NULL;
    ConfigFile *file = config_file_parse("f", text, strlen(text), format, &error);
    if (!file)
        fail_msg("%s", error->message);
    return file;
}

/* Also with a byte order mark and CRLF, and after it is printed. */
static void assert_reads(ConfigFormat format, const char *text, const char *expected)
{
    g_autoptr(ConfigFile) file = parse(format, text);
    g_autoptr(GString) windows = g_string_new(text);
    g_string_replace(g_string_prepend(windows, format == CONFIG_STARLARK ? "" : BOM), "\n", "\r\n",
                     0);
    g_autofree char *printed = config_file_print(format, file->root, file);
    const char *spellings[] = {text, windows->str, printed};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autoptr(ConfigFile) again = parse(format, spellings[i]);
        g_autofree char *json = json_print(again->root);
        assert_string_equal(json, expected);
    }
}

static void assert_fails(ConfigFormat format, const char *text, const char *expected)
{
    g_autoptr(GError) error = NULL;
    assert_null(config_file_parse("f", text, strlen(text), format, &error));
    assert_contains(error->message, expected);
}

/* `paths` are parted by spaces. */
static void assert_without(ConfigFormat format, const char *text, const char *paths,
                           const char *expected)
{
    g_autoptr(ConfigFile) file = parse(format, text);
    g_auto(GStrv) list = g_strsplit(paths, " ", -1);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (char **path = list; *path; path++) {
        assert_non_null(json_get(file->root, *path));
        g_ptr_array_add(nodes, json_get(file->root, *path));
    }
    g_autofree char *left = config_file_without(file, nodes);
    assert_string_equal(left, expected);
    config_file_free(parse(format, left));
}

static void assert_line(ConfigFormat format, const char *text, const char *path, guint line)
{
    g_autoptr(ConfigFile) file = parse(format, text);
    assert_int_equal(config_file_line(file, json_get(file->root, path)), line);
}

static void json_takes_comments_and_commas_only_where_the_format_does(void **state)
{
    const char *text = "// a\n{\"a\": /* ] */ [1.50, \"http://x/*\",\n], \"b\": null,}";
    assert_reads(CONFIG_JSONC, text, "{\"a\":[1.50,\"http://x/*\"],\"b\":null}");
    assert_fails(CONFIG_JSON_COMMENTS, text, "f:2: this file cannot have a comma before ]");
    assert_fails(CONFIG_JSON, text, "f:1: this file cannot hold comments");
    assert_reads(CONFIG_JSON, " \n", "{}");
    assert_line(CONFIG_JSONC, text, "b", 3);
}

static void a_repeated_json_key_has_its_first_place_and_last_value(void **state)
{
    const char *text = "{\"a\": [1],\n\"b\": 2,\n\"\\u0061\": 3}";
    assert_reads(CONFIG_JSON, text, "{\"a\":3,\"b\":2}");
    assert_line(CONFIG_JSON, text, "a", 3);
    assert_without(CONFIG_JSON, text, "a", "{\n\"b\": 2\n}");
}

static void broken_json_is_refused_with_its_line(void **state)
{
    assert_fails(CONFIG_JSONC, "{\n\"a\": 1\n\"b\": 2}", "f:3: expected a comma or }");
    assert_fails(CONFIG_JSONC, "{\n'a': 1}", "f:2: expected a key in double quotes");
    assert_fails(CONFIG_JSONC, "[\n01]", "f:2: expected a value");
    assert_fails(CONFIG_JSONC, "[,]", "f:1: expected a value");
    assert_fails(CONFIG_JSONC, "[\"C:\\x\"]", "f:1: a string has an unknown escape");
    assert_fails(CONFIG_JSONC, "[\"a\nb\"]", "f:1: a string is not closed");
    assert_fails(CONFIG_JSONC, "{\"a\":\n", "f:2: expected a value, but the file ends");
    assert_fails(CONFIG_JSONC, "{}\n/* a", "f:2: this comment never ends");
    assert_fails(CONFIG_JSONC, "{}\n{}", "f:2: expected the end of the file");
    g_autofree char *deep = g_strnfill(100000, '[');
    assert_fails(CONFIG_JSONC, deep, "f:1: nested more than 100 deep");
}

static void removal_from_json_keeps_lines_and_comments(void **state)
{
    const char *text = BOM "{\"a\": [\"x\", // one, ]\n\"y\" /* , */,\n\"z\"],\n\"b\": {\n}}";
    assert_without(CONFIG_JSON_COMMENTS, text, "a.0",
                   BOM "{\"a\": [ // one, ]\n\"y\" /* , */,\n\"z\"],\n\"b\": {\n}}");
    assert_without(CONFIG_JSON_COMMENTS, text, "a.1 a.2 b",
                   BOM "{\"a\": [\"x\" // one, ]\n /* , */\n]\n\n}");
}

static void toml_is_read_as_its_standard_says(void **state)
{
    assert_reads(
        CONFIG_TOML,
        "z = \"\\u0041\\U0001F600\"\n"
        "y = \"\"\"\none \\\n   two\n\"three\"\"\"\"\n"
        "x = '''C:\\n'''\n"
        "w = [0x10, 1_000, 1e3, -inf, true, 1979-05-27]\n"
        "[[rule]]\nname = 'a'\n[rule.in]\n\"a.b\".c = {d = 1}\n"
        "[[rule]]\nname = 'b'\n",
        "{\"z\":\"A\xf0\x9f\x98\x80\",\"y\":\"one two\\n\\\"three\\\"\",\"x\":\"C:\\\\n\","
        "\"w\":[16,1000,1000.0,\"-inf\",true,\"1979-05-27\"],"
        "\"rule\":[{\"name\":\"a\",\"in\":{\"a.b\":{\"c\":{\"d\":1}}}},{\"name\":\"b\"}]}");
    assert_reads(CONFIG_TOML, "a = {\n b = 1, # TOML 1.1\n}", "{\"a\":{\"b\":1}}");
    assert_line(CONFIG_TOML, "# a\n[[r]]\nb = 1\n\n[[r]]\nb = [\n1]", "r.1", 5);
    assert_line(CONFIG_TOML, "# a\n[[r]]\nb = 1\n\n[[r]]\nb = [\n1]", "r.1.b.0", 7);
}

static void broken_toml_is_refused_with_its_line(void **state)
{
    assert_fails(CONFIG_TOML, "a = 1\na = 2", "f:2: ");
    assert_fails(CONFIG_TOML, "[a]\n\nb = word", "f:3: ");
    assert_fails(CONFIG_TOML, "\n[[=", "f:2: ");
    assert_fails(CONFIG_TOML, "a = \"\xff\"", "f:1: ");
    g_autoptr(GString) deep = g_string_new("\n[");
    for (int i = 0; i < 100000; i++)
        g_string_append(deep, "a.");
    assert_fails(CONFIG_TOML, g_string_append(deep, "a]")->str, "f:2: nested more than 100 deep");
}

static void removal_from_toml_takes_whole_statements(void **state)
{
    const char *text = "\"é\" . 'b' .c = \"é\" # one\n"
                       "t = {x.y = 1, x.z = [1, 2], w = 3}\n"
                       "[[r]] # two\nk = \"\"\"\na\"\"\"\n[r.\"s]\"]\nk = 1\n"
                       "[[r]]\nk = 2\n[u.v]\nk = 3\n[u]\nk = 4";
    assert_without(CONFIG_TOML, text, "é t.x.z.1 t.w r.0 u.v",
                   " # one\nt = {x.y = 1, x.z = [1 ] }\n # two\n\n\n\n\n"
                   "[[r]]\nk = 2\n\n\n[u]\nk = 4");
    assert_without(CONFIG_TOML, text, "t.x r u",
                   "\"é\" . 'b' .c = \"é\" # one\nt = {  w = 3}\n # two\n\n\n\n\n\n\n\n\n\n");
    assert_without(CONFIG_TOML, "# the end.\na = 1\n[u.v]\nk = 3\n[w]", "a u.v.k",
                   "# the end.\n\n[u.v]\n\n[w]");
    assert_without(CONFIG_TOML, "[u.v]\nk = 3\n[u.w]\n", "u.v", "\n\n[u.w]\n");
}

static void front_matter_is_read_without_the_body(void **state)
{
    const char *text = "---\nname: é\ndescription: Use it when: asked [so]\n"
                       "permission:\n  bash:\n    \"rm *\": deny\n# last\n"
                       "tools:\n  - Read\n  - Edit\nmore: [a, b]\n---\nBody: {\n";
    assert_reads(
        CONFIG_FRONT_MATTER, text,
        "{\"name\":\"é\",\"description\":\"Use it when: asked [so]\",\"permission\":"
        "{\"bash\":{\"rm *\":\"deny\"}},\"tools\":[\"Read\",\"Edit\"],\"more\":[\"a\",\"b\"]}");
    assert_line(CONFIG_FRONT_MATTER, text, "permission", 4);
    assert_without(
        CONFIG_FRONT_MATTER, text, "description permission tools.0 more.1",
        "---\nname: é\n\n\n\n\n# last\ntools:\n  \n  - Edit\nmore: [a ]\n---\nBody: {\n");
    assert_reads(CONFIG_FRONT_MATTER, "# Title\n---\na: 1\n---\n", "{}");
    assert_reads(CONFIG_FRONT_MATTER, "---\n---\n", "{}");
    assert_fails(CONFIG_FRONT_MATTER, "---\na: 1\na: 2\n---\n", "f:3: \"a\" is given twice");
    g_autoptr(ConfigFile) file = parse(CONFIG_FRONT_MATTER, text);
    g_autofree char *printed =
        config_file_print(CONFIG_FRONT_MATTER, json_member(file->root, "permission"), file);
    assert_string_equal(printed, "---\nbash:\n  rm *: deny\n---\nBody: {\n");
}

static void literal_starlark_calls_are_a_tree(void **state)
{
    const char *text = "\"\"\"About.\"\"\"\n# f([\"no\"])\n"
                       "f(\n  [\"a)\", ['b\\'', r\"\\d\"],], # it's :)\n  k = \"\"\"v\"\"\",\n)\n"
                       "f ([\"c\"], \"d\") # last";
    assert_reads(
        CONFIG_STARLARK, text,
        "{\"f\":[{\"0\":[\"a)\",[\"b'\",\"\\\\d\"]],\"k\":\"v\"},{\"0\":[\"c\"],\"1\":\"d\"}]}");
    assert_line(CONFIG_STARLARK, text, "f.1", 7);
    assert_without(CONFIG_STARLARK, text, "f.0",
                   "\"\"\"About.\"\"\"\n# f([\"no\"])\n\n\n\n\nf ([\"c\"], \"d\") # last");
    assert_fails(CONFIG_STARLARK, "f()\nf([\"a\"]\nf()", "f:2: this ( is not closed");
    assert_fails(CONFIG_STARLARK, "f()\nf([\"a\")", "f:2: this ) matches no bracket");
    assert_fails(CONFIG_STARLARK, "\nf(\"a)\n", "f:2: a string is not closed");
    assert_fails(CONFIG_STARLARK, "f()\n  f()", "f:2: a statement here must start at the left");
    assert_fails(CONFIG_STARLARK, BOM "f()", "f:1: this file cannot start with a byte order mark");
}

static void starlark_that_computes_is_a_program(void **state)
{
    const char *others[] = {"A = 'a'\nf([A])", "f(['a'] + ['b'])", "f(f'{a}')",    "f('a'); f('b')",
                            "f('\\x41')",      "f(k='a', k='b')",  "f(k='a', 'b')"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autoptr(ConfigFile) file = parse(CONFIG_STARLARK, others[i]);
        assert_non_null(file->program);
        assert_null(file->root->child);
    }
    g_autoptr(ConfigFile) loop = parse(CONFIG_STARLARK, "for a in ['#']:\n  f([a])\n  g()");
    g_autoptr(ConfigFile) same = parse(
        CONFIG_STARLARK, "# x\r\nfor a in [\r\n\"#\",\r\n]: # y\r\n\r\n    f( [a] )\n    g()\n");
    g_autoptr(ConfigFile) other = parse(CONFIG_STARLARK, "for a in ['#']:\n  f([a])\ng()");
    assert_string_equal(loop->program, same->program);
    assert_string_not_equal(loop->program, other->program);
}

static void comments_are_emptied_and_members_replaced_in_place(void **state)
{
    const struct {
        ConfigFormat format;
        const char *text;
        const char *emptied;
        const char *replaced;
    } cases[] = {
        {CONFIG_JSONC, "{\"a\": {\"b\": [\n\"//\"]}} // x\r\n/* y\n*/",
         "{\"a\": {\"b\": [\n\"//\"]}} //\r\n/*\n*/", "{\"a\": {\"c\": \"d\"\n}} // x\r\n/* y\n*/"},
        {CONFIG_TOML, "a.b = '''\n#'''' # it's\n", "a.b = '''\n#'''' #\n",
         "a.c = \"d\"\n # it's\n"},
        {CONFIG_FRONT_MATTER, "---\n# x\na: {b: 'a # it'} # y\n---\n# Title",
         "---\n#\na: {b: 'a # it'} #\n---\n# Title",
         "---\n# x\na: {\"c\": \"d\"} # y\n---\n# Title"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ConfigFile) file = parse(cases[i].format, cases[i].text);
        g_autofree char *emptied = config_file_without_comments(file);
        g_autofree char *replaced = config_file_with(file, json_get(file->root, "a.b"), "c", "d");
        assert_string_equal(emptied, cases[i].emptied);
        assert_string_equal(replaced, cases[i].replaced);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_takes_comments_and_commas_only_where_the_format_does),
        cmocka_unit_test(a_repeated_json_key_has_its_first_place_and_last_value),
        cmocka_unit_test(broken_json_is_refused_with_its_line),
        cmocka_unit_test(removal_from_json_keeps_lines_and_comments),
        cmocka_unit_test(toml_is_read_as_its_standard_says),
        cmocka_unit_test(broken_toml_is_refused_with_its_line),
        cmocka_unit_test(removal_from_toml_takes_whole_statements),
        cmocka_unit_test(front_matter_is_read_without_the_body),
        cmocka_unit_test(literal_starlark_calls_are_a_tree),
        cmocka_unit_test(comments_are_emptied_and_members_replaced_in_place),
        cmocka_unit_test(starlark_that_computes_is_a_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
