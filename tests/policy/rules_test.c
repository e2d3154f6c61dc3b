#include "policy/rules.h"

#include "base/array.h"
#include "harness/target.h"
#include "tests/unit.h"

static const Folders folders = {.home = "/home", .workspace = "/workspace"};

static Target *target_with(const char *harness, const char *path, const char *text)
{
    Target *target = target_load(harness, NULL, NULL);
    g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
    target_add_file(target, path, content, FALSE);
    return target;
}

static char *list_rules(const Target *target)
{
    g_autoptr(GPtrArray) rules = rules_find(target->profile, target->files, &folders);
    GString *list = g_string_new(NULL);
    ARRAY_EACH (const Rule, rule, rules)
        g_string_append_printf(list, "%s: %s\n", rule->place, rule->text);
    return g_string_free(list, FALSE);
}

/* `removed` has an x for each rule to take out. */
static void assert_left(const Target *target, const char *removed, const char *expected)
{
    g_autoptr(GPtrArray) rules = rules_find(target->profile, target->files, &folders);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    assert_int_equal(rules->len, strlen(removed));
    ARRAY_EACH (Rule, rule, rules) {
        if (removed[rule_at] == 'x')
            g_ptr_array_add(chosen, rule);
    }
    g_autoptr(GPtrArray) files = rules_remove(target->files, chosen);
    Target variant = *target;
    variant.files = files;
    g_autofree char *left = list_rules(&variant);
    assert_string_equal(left, expected);
}

static void permissions_and_hooks_are_found_and_removed(void **state)
{
    g_autoptr(Target) target = target_with(
        "claude-code", "/home/.claude/settings.json",
        "\xef\xbb\xbf{\"permissions\": {\"deny\": [\"A\", \"B\", \"C\"], \"allow\": [\"D\"]},\r\n"
        "\"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"command\": \"guard\"}]}]}}");
    assert_left(target, "x.x..",
                "permissions.deny.0: B\npermissions.allow.0: D\n"
                "hooks.PreToolUse.0.hooks.0: guard\n");
    assert_left(target, "xxx.x", "permissions.allow.0: D\n");
}

static void a_file_may_be_the_list_itself(void **state)
{
    g_autoptr(Target) target = target_with("codex", "/etc/deny.json", "[\"A\", \"B\"]");
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_ptr_array_add(sources, &(RuleSource){.files = "deny", .list = ""});
    target->profile->rules = sources;
    assert_left(target, "x.", "0: B\n");
}

static void a_prefix_rule_ends_at_its_own_bracket(void **state)
{
    g_autoptr(Target) target = target_with(
        "codex", "/home/.codex/rules/default.rules",
        "\xef\xbb\xbf"
        "prefix_rule(pattern=[\"ls\"])\r\n"
        "# prefix_rule(pattern=[\"no\"])\r\n"
        "prefix_rule(\r\n  pattern=[\"a)\", 'b\\''], # it's :)\r\n  decision=\"prompt\")");
    g_autofree char *all = list_rules(target);
    assert_string_equal(all, "line 1: prefix_rule(pattern=[\"ls\"])\n"
                             "line 3: prefix_rule( pattern=[\"a)\", 'b\\''], # it's :) "
                             "decision=\"prompt\")\n");
    assert_left(target, ".x", "line 1: prefix_rule(pattern=[\"ls\"])\n");
    g_autoptr(GPtrArray) rules = rules_find(target->profile, target->files, &folders);
    assert_string_not_equal(((Rule *)rules->pdata[0])->kind, ((Rule *)rules->pdata[1])->kind);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(permissions_and_hooks_are_found_and_removed),
        cmocka_unit_test(a_file_may_be_the_list_itself),
        cmocka_unit_test(a_prefix_rule_ends_at_its_own_bracket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
