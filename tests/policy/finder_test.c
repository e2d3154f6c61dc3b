#include "policy/finder.h"

#include "base/array.h"
#include "base/temp_folder.h"
#include "tests/unit.h"

/* Makes the files in a folder that has `home`, `project` and `moved`, and checks the names that are
 * found there. `variable`, unless NULL, is set to the last. */
static void assert_found(const char *harness, const char *variable, const char *const *paths,
                         const char *expected)
{
    g_autofree char *top = temp_folder_new(NULL);
    for (; *paths; paths++) {
        g_autofree char *file = g_build_filename(top, *paths, NULL);
        g_autofree char *folder = g_path_get_dirname(file);
        g_mkdir_with_parents(folder, 0700);
        assert_true(g_file_set_contents(file, "", 0, NULL));
    }
    g_autofree char *home = g_build_filename(top, "home", NULL);
    g_autofree char *project = g_build_filename(top, "project", NULL);
    g_autofree char *moved = g_build_filename(top, "moved", NULL);
    g_unsetenv("CODEX_HOME");
    if (variable)
        g_setenv(variable, moved, TRUE);

    g_autoptr(Profile) profile = profile_load_builtin(harness, NULL);
    Folders folders = {.home = home, .workspace = project};
    g_autoptr(GPtrArray) files = policy_find(profile, &folders);
    g_autoptr(GString) names = g_string_new(NULL);
    ARRAY_EACH (const FoundFile, file, files) {
        assert_int_equal(file->scope, policy_scope(profile, &folders, file->name));
        if (g_str_has_prefix(file->path, top))
            g_string_append_printf(names, "%s ", file->name);
    }
    temp_folder_remove(top, NULL);
    assert_string_equal(g_strchomp(names->str), expected);
}

static void a_glob_at_the_top_of_a_moved_folder_stays_inside_it(void **state)
{
    const char *paths[] = {"moved/work.config.toml", "moved/rules/a.rules", "moved-x.config.toml",
                           "home/.codex/config.toml", NULL};
    assert_found("codex", "CODEX_HOME", paths, "~/.codex/work.config.toml ~/.codex/rules/a.rules");
}

static void a_hidden_file_is_found_by_its_ending_and_not_with_a_whole_folder(void **state)
{
    const char *rules[] = {"project/.codex/rules/b.rules", "project/.codex/rules/.a.rules", NULL};
    assert_found("codex", NULL, rules, ".codex/rules/.a.rules .codex/rules/b.rules");
    const char *extensions[] = {"project/.pi/extensions/.env", "project/.pi/extensions/a.ts", NULL};
    assert_found("pi", NULL, extensions, ".pi/extensions/a.ts");
}

static void a_folder_may_be_a_pattern(void **state)
{
    const char *paths[] = {"project/.opencode/plugins/a.js", NULL};
    assert_found("opencode", NULL, paths, ".opencode/plugins/a.js");
}

static void a_file_below_the_folder_of_a_glob_has_no_scope(void **state)
{
    g_autoptr(Profile) profile = profile_load_builtin("codex", NULL);
    Folders folders = {.home = "/h[o]me", .workspace = "/project"};
    assert_int_equal(policy_scope(profile, &folders, "/h[o]me/.codex/rules/a.rules"),
                     POLICY_SCOPE_USER);
    assert_int_equal(policy_scope(profile, &folders, "/h[o]me/.codex/rules/old/a.rules"),
                     POLICY_SCOPE_NONE);
}

static void a_file_in_a_folder_that_a_glob_matches_has_its_scope(void **state)
{
    g_autoptr(Profile) profile = profile_load_builtin("pi", NULL);
    Folders folders = {.home = "/home", .workspace = "/project"};
    assert_int_equal(policy_scope(profile, &folders, ".pi/extensions/guard/index.ts"),
                     POLICY_SCOPE_PROJECT);
    assert_true(policy_glob_matches(&(PolicyGlob){.path = ".agent/**/hooks.json"}, &folders,
                                    ".agent/a/b/hooks.json"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_glob_at_the_top_of_a_moved_folder_stays_inside_it),
        cmocka_unit_test(a_hidden_file_is_found_by_its_ending_and_not_with_a_whole_folder),
        cmocka_unit_test(a_folder_may_be_a_pattern),
        cmocka_unit_test(a_file_below_the_folder_of_a_glob_has_no_scope),
        cmocka_unit_test(a_file_in_a_folder_that_a_glob_matches_has_its_scope),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
