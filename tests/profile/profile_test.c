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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_left_out_has_its_default),
        cmocka_unit_test(a_range_is_laid_over_the_versions_that_it_holds),
        cmocka_unit_test(nobody_is_asked_under_headless),
        cmocka_unit_test(every_builtin_profile_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
