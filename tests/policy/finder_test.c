#include "policy/finder.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/temp_folder.h"
#include "policy/glob.h"
#include "tests/unit.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DENY_ALL "{\"permissions\": {\"deny\": [\"Bash\"]}}"

/* The folder that holds a test's home and projects. */
static char *top;

static int make_top(void **state)
{
    g_auto(GStrv) variables = g_listenv();
    for (char **name = variables; *name; name++) {
        if (strcmp(*name, "TMPDIR") != 0)
            g_unsetenv(*name);
    }
    top = temp_folder_new(NULL);
    return 0;
}

static int remove_top(void **state)
{
    temp_folder_remove(top, NULL);
    g_free(top);
    return 0;
}

/* Each is PATH, PATH=TEXT or PATH>LINK. TOP stands for that folder. */
static void lay_out(const char *const *files)
{
    for (; *files; files++) {
        g_autoptr(GString) written = g_string_new(*files);
        g_string_replace(written, "TOP", top, 0);
        size_t len = strcspn(written->str, "=>");
        const char *text = written->str[len] ? written->str + len + 1 : "";
        g_autofree char *file = g_strdup_printf("%s/%.*s", top, (int)len, written->str);
        g_autofree char *folder = g_path_get_dirname(file);
        g_mkdir_with_parents(folder, 0700);
        assert_true(written->str[len] == '>' ? symlink(text, file) == 0
                                             : g_file_set_contents(file, text, -1, NULL));
    }
}

static void point(const char *variable, const char *path)
{
    g_autofree char *value = g_build_filename(top, path, NULL);
    g_setenv(variable, value, TRUE);
}

/* `home` may be NULL. */
static GPtrArray *find(const char *harness, const char *home, const char *workspace)
{
    g_autoptr(Profile) profile = profile_load_builtin(harness, NULL);
    g_autofree char *whole_home = home ? g_build_filename(top, home, NULL) : NULL;
    g_autofree char *whole_workspace = g_build_filename(top, workspace, NULL);
    GPtrArray *files =
        policy_find(profile, &(Folders){.home = whole_home, .workspace = whole_workspace});
    for (guint i = files->len; i-- > 0;) {
        if (!g_str_has_prefix(((const FoundFile *)files->pdata[i])->path, top))
            g_ptr_array_remove_index(files, i);
    }
    return files;
}

/* Takes `files`. The name of one with a problem is followed by "!". */
static void assert_names(GPtrArray *files, const char *expected)
{
    g_autoptr(GString) names = g_string_new(NULL);
    ARRAY_EACH (const FoundFile, file, files)
        g_string_append_printf(names, "%s%s ", file->name, file->problem ? "!" : "");
    g_string_replace(names, top, "TOP", 0);
    g_ptr_array_unref(files);
    assert_string_equal(g_strchomp(names->str), expected);
}

static const char *text_of(const GPtrArray *files, const char *name)
{
    ARRAY_EACH (const FoundFile, file, files) {
        if (strcmp(file->name, name) == 0)
            return g_bytes_get_data(file->content, NULL);
    }
    fail_msg("%s was not found", name);
    return NULL;
}

static void a_moved_folder_has_its_usual_name(void **state)
{
    lay_out(LIST("moved/work.config.toml", "moved/rules/a.rules", "moved-x.config.toml",
                 "home/.codex/config.toml"));
    point("CODEX_HOME", "moved");
    assert_names(find("codex", "home", "project"),
                 "~/.codex/rules/a.rules ~/.codex/work.config.toml");
}

static void the_usual_folder_does_not_return_as_a_parents(void **state)
{
    lay_out(LIST("home/.claude/agents/old.md", "home/code/.claude/agents/a.md", "home/code/p/x"));
    point("CLAUDE_CONFIG_DIR", "moved");
    assert_names(find("claude-code", "home", "home/code/p"), "../.claude/agents/a.md");
}

static void a_hidden_file_is_found_by_its_ending_and_not_with_a_whole_folder(void **state)
{
    lay_out(LIST("p/.codex/rules/b.rules", "p/.codex/rules/.a.rules", "p/.pi/extensions/.env",
                 "p/.pi/extensions/a.ts"));
    assert_names(find("codex", "home", "p"), ".codex/rules/.a.rules .codex/rules/b.rules");
    assert_names(find("pi", "home", "p"), ".pi/extensions/a.ts");
}

static void the_search_upward_ends_where_the_harness_stops(void **state)
{
    lay_out(LIST("r/.git/HEAD", "opencode.json", "r/opencode.json", "r/a/.opencode/agent/x/y.md",
                 "r/a/b/opencode.jsonc", "plain/x", ".codex/config.toml"));
    assert_names(find("opencode", "home", "r/a/b"),
                 "../../opencode.json opencode.jsonc ../.opencode/agent/x/y.md");
    assert_names(find("opencode", "home", "plain"), "../opencode.json");
    assert_names(find("codex", "home", "plain"), "");
}

static void a_worktree_has_the_local_settings_of_its_main_checkout(void **state)
{
    lay_out(LIST("main/.git/worktrees/w/HEAD", "w/.git=gitdir: ../main/.git/worktrees/w\n",
                 "main/.claude/settings.json", "main/.claude/settings.local.json",
                 "w/.claude/settings.local.json", "w/sub/.claude/settings.json"));
    assert_names(find("claude-code", "home", "w/sub"),
                 ".claude/settings.json ../../main/.claude/settings.local.json");
    assert_names(find("claude-code", NULL, "w/sub"), ".claude/settings.json");
}

static void links_that_lead_nowhere_or_in_a_circle_are_passed_over(void **state)
{
    lay_out(LIST("home/.claude/settings.json>TOP/gone", "home/.claude/agents/a.md",
                 "home/.claude/agents/again>."));
    assert_names(find("claude-code", "home", "p"), "~/.claude/agents/a.md");
}

static void with_no_home_nothing_outside_the_checkout_is_read(void **state)
{
    lay_out(
        LIST("r/.git/HEAD", "secret.js", "r/.opencode/plugins/a.js>TOP/secret.js", "r/b.js",
             "extra.json",
             "r/opencode.json={\"plugin\": [\"../secret.js\", \"./b.js\", \"TOP/secret.js\"]}"));
    point("OPENCODE_CONFIG", "extra.json");
    assert_names(find("opencode", NULL, "r"), "opencode.json b.js .opencode/plugins/a.js!");
}

static void only_enabled_plugins_are_taken(void **state)
{
    lay_out(
        LIST("home/.claude/settings.json={\"enabledPlugins\": {\"a.b@m\": true, \"off@m\": false}}",
             ("home/.claude/plugins/installed_plugins.json={\"plugins\": {"
              "\"a.b@m\": [{\"installPath\": \"TOP/home/a\"}], \"off@m\": [{\"installPath\": "
              "\"TOP/home/off\"}]}}"),
             "home/a/hooks/hooks.json=${CLAUDE_PLUGIN_ROOT}/lib/guard", "home/a/lib/guard",
             "home/a/.env", "home/off/hooks/hooks.json"));
    GPtrArray *files = find("claude-code", "home", "p");
    assert_null(strstr(text_of(files, "~/.claude/plugins/installed_plugins.json"), "off"));
    assert_names(files, "~/.claude/settings.json ~/.claude/plugins/installed_plugins.json "
                        "~/a/hooks/hooks.json ~/a/lib/guard");
}

static void a_named_file_that_is_no_policy_gets_a_stand_in(void **state)
{
    lay_out(LIST("p/opencode.json={\"provider\": {\"key\": \"{file:~/key}\"}, \"permission\": "
                 "\"{file:mode}\"}",
                 "home/key=secret", "p/mode=deny"));
    g_autoptr(GPtrArray) files = find("opencode", "home", "p");
    assert_string_equal(text_of(files, "mode"), "deny");
    assert_string_equal(text_of(files, "~/key"), "left-out-by-gatepost");
}

static void a_plugins_packages_are_needed_only_if_it_imports_one(void **state)
{
    lay_out(LIST("p/.opencode/node_modules/@a/b/x",
                 "p/.opencode/plugins/a.ts=import type { P } from \"@a/b\"\nimport fs from 'fs'"));
    assert_names(find("opencode", "home", "p"), ".opencode/plugins/a.ts");
    lay_out(LIST("p/.opencode/plugins/a.ts=import { x } from '../lib/x.js'",
                 "p/.opencode/lib/x.ts=import {\n tool } from \"@a/b\""));
    assert_names(find("opencode", "home", "p"),
                 ".opencode/plugins/a.ts .opencode/lib/x.ts .opencode/node_modules");
}

static void server_policy_becomes_a_managed_file_where_it_counts(void **state)
{
    lay_out(LIST("home/.claude/remote-settings.json=" DENY_ALL));
    g_autoptr(GPtrArray) files = find("claude-code", "home", "p");
    assert_string_equal(text_of(files, "/etc/claude-code/managed-settings.d/server-policy.json"),
                        DENY_ALL);
    g_setenv("ANTHROPIC_BASE_URL", "https://gateway.test", TRUE);
    assert_names(find("claude-code", "home", "p"), "~/.claude/remote-settings.json!");
    lay_out(LIST("home/.claude/remote-settings.json={}"));
    assert_names(find("claude-code", "home", "p"), "");
}

static void system_settings_that_the_user_can_change_are_named_and_not_taken(void **state)
{
    lay_out(LIST("corp/settings.json={}", "corp/system-defaults.json={}"));
    assert_int_equal(chmod(top, 0777), 0);
    point("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "corp/settings.json");
    assert_names(find("gemini-cli", "home", "p"),
                 "/etc/gemini-cli/system-defaults.json! /etc/gemini-cli/settings.json!");
}

static void variables_that_hold_policy_are_found(void **state)
{
    g_setenv("OPENCODE_CONFIG_CONTENT",
             "{\"permission\": {\"bash\": \"{env:MODE}\"}, \"x\": \"{env:KEY}\"}", TRUE);
    g_setenv("MODE", "deny", TRUE);
    g_setenv("KEY", "secret", TRUE);
    g_autoptr(Profile) profile = profile_load_builtin("opencode", NULL);
    g_auto(GStrv) env = policy_find_variables(profile, &(Folders){.home = top, .workspace = top});
    assert_int_equal(g_strv_length(env), 2);
    assert_string_equal(env[1], "MODE=deny");
}

static void finding_and_matching_agree_on_two_stars(void **state)
{
    const char *const *paths = LIST("a/x.md", "a/b/c/x.md", "a/.b/x.md", "a/b/.x.md", "a/x.txt",
                                    "ab/x.md", "a/node_modules/x.md");
    lay_out(paths);
    const struct {
        const char *glob;
        guint count;
    } cases[] = {{"a/**/*.md", 4}, {"a/**", 3}, {"**/x.md", 4}, {"a*/x.md", 2}, {"a/**/c/*", 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) found = glob_find(top, cases[i].glob);
        assert_int_equal(g_strv_length(found), cases[i].count);
        for (const char *const *path = paths; *path; path++) {
            g_autofree char *whole = g_build_filename(top, *path, NULL);
            assert_int_equal(glob_matches(cases[i].glob, *path),
                             g_strv_contains((const char *const *)found, whole));
        }
    }
}

static void a_path_alone_tells_scope_and_kind(void **state)
{
    const struct {
        const char *harness;
        const char *path;
        PolicyScope scope;
        PolicyKind kind;
    } cases[] = {
        {"codex", "/h[o]me/.codex/rules/a.rules", POLICY_SCOPE_USER, POLICY_KIND_RULES},
        {"codex", "/h[o]me/.codex/rules/old/a.rules", POLICY_SCOPE_NONE, POLICY_KIND_SETTINGS},
        {"codex", "../../.codex/hooks.json", POLICY_SCOPE_PROJECT, POLICY_KIND_HOOKS},
        {"claude-code", "/main/.claude/settings.local.json", POLICY_SCOPE_PROJECT,
         POLICY_KIND_SETTINGS},
        {"claude-code", "~/.claude/plugins/cache/m/p/1/hooks/hooks.json", POLICY_SCOPE_USER,
         POLICY_KIND_HOOKS},
        {"claude-code", "~/bin/guard.sh", POLICY_SCOPE_NONE, POLICY_KIND_SETTINGS},
        {"claude-code", ".vscode/settings.json", POLICY_SCOPE_NONE, POLICY_KIND_SETTINGS},
        {"opencode", ".opencode/plugins/a.js", POLICY_SCOPE_PROJECT, POLICY_KIND_PLUGIN},
        {"pi", ".pi/extensions/guard/index.ts", POLICY_SCOPE_PROJECT, POLICY_KIND_SETTINGS},
    };
    Folders folders = {.home = "/h[o]me", .workspace = "/project/a/b"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Profile) profile = profile_load_builtin(cases[i].harness, NULL);
        const PolicyGlob *glob = policy_glob_for(profile, &folders, cases[i].path);
        assert_int_equal(policy_scope(profile, &folders, cases[i].path), cases[i].scope);
        assert_int_equal(glob ? glob->kind : 0, cases[i].kind);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_top, remove_top)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_moved_folder_has_its_usual_name),
        TEST(the_usual_folder_does_not_return_as_a_parents),
        TEST(a_hidden_file_is_found_by_its_ending_and_not_with_a_whole_folder),
        TEST(the_search_upward_ends_where_the_harness_stops),
        TEST(a_worktree_has_the_local_settings_of_its_main_checkout),
        TEST(links_that_lead_nowhere_or_in_a_circle_are_passed_over),
        TEST(with_no_home_nothing_outside_the_checkout_is_read),
        TEST(only_enabled_plugins_are_taken),
        TEST(a_named_file_that_is_no_policy_gets_a_stand_in),
        TEST(a_plugins_packages_are_needed_only_if_it_imports_one),
        TEST(server_policy_becomes_a_managed_file_where_it_counts),
        TEST(system_settings_that_the_user_can_change_are_named_and_not_taken),
        TEST(variables_that_hold_policy_are_found),
        TEST(finding_and_matching_agree_on_two_stars),
        TEST(a_path_alone_tells_scope_and_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
