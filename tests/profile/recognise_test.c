#include "profile/recognise.h"

#include "base/array.h"
#include "base/document.h"
#include "tests/unit.h"

#define CASES "tests/profile/recognised_calls.yaml"

static const char *const kind_names[] = {
    [RECOGNISED_SHELL] = "shell",       [RECOGNISED_READ] = "read",
    [RECOGNISED_WRITE] = "write",       [RECOGNISED_EDIT] = "edit",
    [RECOGNISED_FETCH] = "fetch",       [RECOGNISED_MCP] = "mcp",
    [RECOGNISED_SUBAGENT] = "subagent", [RECOGNISED_DELETE] = "delete",
};

static void describe(const RecognisedAction *action, cJSON *json)
{
    const NamedText members[] = {
        {"kind", kind_names[action->kind]},
        {"command", action->command},
        {"directory", action->directory},
        {"path", action->path},
        {"text", action->text},
        {"old", action->old_text},
        {"new", action->new_text},
        {"url", action->url},
        {"server", action->server},
        {"tool", action->tool},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        if (members[i].text)
            json_set_text(json, members[i].name, members[i].text);
    }
    if (action->escalate)
        json_set_bool(json, "escalate", TRUE);
}

static void check_call(const Document *cases, const Profile *profile, const cJSON *call)
{
    g_autoptr(GPtrArray) actions = recognise_actions(
        profile, json_text(call, "tool"), json_text(call, "group"), json_member(call, "arguments"));
    g_autoptr(cJSON) found = cJSON_CreateArray();
    ARRAY_EACH (const RecognisedAction, action, actions)
        describe(action, json_push_object(found));
    g_autofree char *printed = json_print(found);
    if (!cJSON_Compare(found, json_member(call, "is"), TRUE))
        fail_msg(CASES ":%u: it is %s", document_extent(cases, call).line, printed);
}

static void each_call_gets_its_actions(void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Document) cases = document_load(CASES, &schema_any, &error);
    g_assert_no_error(error);
    JSON_EACH (calls, cases->root) {
        g_autoptr(Profile) profile = profile_load_builtin(calls->string, NULL);
        JSON_EACH (call, calls)
            check_call(cases, profile, call);
    }
}

static gboolean is_recognised(const Profile *codex, const char *script)
{
    g_autoptr(cJSON) arguments = cJSON_CreateString(script);
    g_autoptr(GPtrArray) actions = recognise_actions(codex, "exec", NULL, arguments);
    return actions != NULL;
}

static void a_script_that_is_cut_short_is_not_recognised(void **state)
{
    static const char script[] =
        "/* a */ const a = ['\\u{41}\\ud83d\\ude00', String.raw`\\d`].join('');"
        "f(/[/]/, `${tools.exec_command({'cmd': `${a}` + a, n: -1})";
    g_autoptr(Profile) codex = profile_load_builtin("codex", NULL);
    for (size_t len = 0; len < sizeof script; len++) {
        g_autofree char *start = g_strndup(script, len);
        assert_int_equal(is_recognised(codex, start), len == strlen(script));
    }
}

static void a_script_cannot_use_up_the_memory_or_the_stack(void **state)
{
    g_autoptr(Profile) codex = profile_load_builtin("codex", NULL);
    g_autoptr(GString) doubling = g_string_new("const a = 'x';");
    g_autoptr(GString) nested = g_string_new("tools.exec_command(");
    for (int i = 0; i < 64; i++)
        g_string_append(doubling, "const a = a + a;");
    g_string_append(doubling, "tools.exec_command({cmd: a})");
    for (int i = 0; i < 100000; i++)
        g_string_append(nested, "[`${");
    assert_false(is_recognised(codex, doubling->str));
    assert_false(is_recognised(codex, nested->str));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_gets_its_actions),
        cmocka_unit_test(a_script_that_is_cut_short_is_not_recognised),
        cmocka_unit_test(a_script_cannot_use_up_the_memory_or_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
