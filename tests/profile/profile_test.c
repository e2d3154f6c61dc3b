#include "profile/profile.h"

#include <glib/gstdio.h>
#include <unistd.h>

#include "tests/unit.h"

static const char ranged[] =
    "name: sample\n"
    "timeout: 90\n"
    "install: {npm: new, runtime: node, command: ['{{install}}/run']}\n"
    "frontends: {headless: {driver: command}, protocol: {driver: acp, args: [--new]}}\n"
    "actions: {shell: [{tool: Bash}], fetch: [{tool: Fetch}]}\n"
    "markers: [{means: asked, match: declined, by: user, answer: reject}]\n"
    "versions:\n"
    "  - before: 1.10.0\n"
    "    install: {npm: old}\n"
    "    frontends: {protocol: {args: [--old]}}\n"
    "    actions: {fetch: []}\n"
    "    markers: [{means: refused, match: blocked}]\n";

static Profile *load(const char *text)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("profile-XXXXXX.yaml", &path, NULL));
    assert_true(g_file_set_contents(path, text, -1, NULL));
    g_autoptr(GError) error = NULL;
    Profile *profile = profile_load_file(path, &error);
    g_unlink(path);
    if (!profile)
        fail_msg("%s", error->message);
    return profile;
}

static void what_is_left_out_has_its_default(void **state)
{
    g_autoptr(Profile) profile = load("name: sample\n");
    assert_int_equal(profile->timeout_s, PROFILE_DEFAULT_TIMEOUT_S);
    assert_false(profile->install.given);
    assert_int_equal(profile->install.runtime, RUNTIME_NONE);
    assert_int_equal(profile->hooks.listed_by, DRIVER_NONE);
    assert_null(profile->extras[EXTRA_MCP]);
    assert_null(profile->launch.args[0]);
    assert_int_equal(profile->markers->len, 0);
    assert_int_equal(profile->actions[ACTION_SHELL]->len, 0);
    assert_false(profile->lists_action[ACTION_SHELL]);
    assert_non_null(profile->record);
}

static void a_range_is_laid_over_the_versions_that_it_holds(void **state)
{
    g_autoptr(Profile) profile = load(ranged);
    const FrontendEntry *newest = profile_find_frontend(profile, FRONTEND_PROTOCOL);
    profile_select_version(profile, "1.9.0");
    const FrontendEntry *older = profile_find_frontend(profile, FRONTEND_PROTOCOL);
    assert_string_equal(newest->layer.args[0], "--new");
    assert_string_equal(older->layer.args[0], "--old");
    assert_int_equal(older->driver, DRIVER_ACP);
    assert_int_equal(profile->timeout_s, 90);
    assert_string_equal(profile->install.npm, "old");
    assert_int_equal(profile->install.runtime, RUNTIME_NODE);
    assert_int_equal(profile->actions[ACTION_FETCH]->len, 0);
    assert_true(profile->lists_action[ACTION_FETCH]);
    assert_int_equal(profile->markers->len, 2);
    assert_int_equal(((const Marker *)profile->markers->pdata[0])->claim, CLAIM_REFUSED);

    profile_select_version(profile, "1.10.0");
    assert_string_equal(profile->install.npm, "new");
    assert_int_equal(profile->markers->len, 1);
}

static void nobody_is_asked_under_headless(void **state)
{
    g_autoptr(Profile) profile = load(ranged);
    const Marker *marker = profile->markers->pdata[0];
    profile_fit_frontend(profile, FRONTEND_PROTOCOL);
    assert_int_equal(marker->claim, CLAIM_ASKED);
    assert_int_not_equal(marker->answer, ANSWER_NONE);
    profile_fit_frontend(profile, FRONTEND_HEADLESS);
    assert_int_equal(marker->claim, CLAIM_REFUSED);
    assert_int_equal(marker->decider, DECIDER_MODE);
    assert_int_equal(marker->answer, ANSWER_NONE);
}

static void every_builtin_profile_is_valid(void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) profiles = profile_load_builtins(&error);
    if (!profiles)
        fail_msg("%s", error->message);
}

static void assert_ascending(const char *list)
{
    g_auto(GStrv) versions = g_strsplit(list, " ", -1);
    for (int i = 0; versions[i]; i++) {
        for (int j = 0; versions[j]; j++) {
            int order = profile_compare_versions(versions[i], versions[j]);
            if ((order < 0) != (i < j) || (order > 0) != (i > j))
                fail_msg("%s and %s are out of order", versions[i], versions[j]);
        }
    }
}

static void versions_are_ordered_as_their_registries_order_them(void **state)
{
    assert_ascending("1.1.9 1.2.0-1 1.2.0-alpha 1.2.0-alpha.3 1.2.0-alpha.10 1.2.0-alpha.beta "
                     "1.2.0-beta 1.2.0-rc.1 1.2.0 1.2.9 1.2.10 1.10.0");
    assert_ascending("0.9.post2 1.0.dev4 1.0a1.dev2 1.0a1 1.0a12 1.0b2 1.0b2.post3 1.0rc1 1.0 "
                     "1.0.post1.dev1 1.0.post1 1.0.post10 1.0.1 2026.9.6");
    assert_int_equal(profile_compare_versions("1.2", "1.2.0"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_left_out_has_its_default),
        cmocka_unit_test(a_range_is_laid_over_the_versions_that_it_holds),
        cmocka_unit_test(nobody_is_asked_under_headless),
        cmocka_unit_test(versions_are_ordered_as_their_registries_order_them),
        cmocka_unit_test(every_builtin_profile_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
