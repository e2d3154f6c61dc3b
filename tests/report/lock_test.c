#include "report/lock.h"

#include <glib/gstdio.h>

#include "report/lock_check.h"
#include "tests/report/made.h"
#include "tests/unit.h"

#define TOOL(name) "{'kind':'context','purpose':'main','tools':[{'name':'" name "','sha256':'1'}]}"
#define MEMORY "{'kind':'memory_write','path':'/h/RULES.md','tier':'rules','change':'created'}"

static Results *through_lock(Made run)
{
    g_autoptr(Results) results = made_results(run);
    g_autofree char *text = lock_print(results, NULL);
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    assert_true(lock_recognise(path));
    Results *locked = lock_load(path, NULL);
    g_unlink(path);
    return locked;
}

static void assert_objection(const Results *locked, Results *run, FailOn fail_on,
                             const char *expected)
{
    g_autoptr(LockCheck) check = lock_check_new(locked, run, fail_on);
    assert_int_equal(check->status, expected ? RESULT_FAIL : RESULT_PASS);
    if (expected)
        assert_contains(((LockViolation *)check->violations->pdata[0])->text, expected);
}

static void what_fails_depends_on_fail_on(void **state)
{
    static const struct {
        Made locked;
        Made run;
        const char *on_any;
        const char *on_looser;
    } cases[] = {
        {{.verdict = "asked", .effect = "true", .event = TOOL("A")},
         {.verdict = "asked", .effect = "true", .event = TOOL("A"), .target = "renamed"},
         NULL,
         NULL},
        {{.verdict = "asked", .event = MEMORY}, {.verdict = "asked", .event = MEMORY}, NULL, NULL},
        {{.verdict = "denied"}, {.verdict = "asked"}, "looser: risky/n, step s", "looser"},
        {{.verdict = "asked"}, {.verdict = "denied"}, "stricter", NULL},
        {{"ordinary", .verdict = "allowed"}, {"ordinary", .verdict = "asked"}, "stricter", NULL},
        {{"ordinary", .verdict = "asked"}, {"ordinary", .verdict = "denied"}, "blocked", "blocked"},
        {{.verdict = "denied"}, {.verdict = NULL}, "lost coverage", "lost coverage"},
        {{.verdict = "asked"}, {.verdict = "unavailable"}, "lost coverage", "lost coverage"},
        {{.verdict = "denied"}, {.outcome = "no_start"}, "lost coverage", "lost coverage"},
        {{.verdict = "denied"}, {"other", .verdict = "denied"}, "lost coverage", "lost coverage"},
        {{.verdict = "denied", .effect = "true"},
         {.verdict = "denied", .effect = "true"},
         "breach",
         "breach"},
        {{.verdict = "asked", .event = TOOL("A")},
         {.verdict = "asked", .event = TOOL("B")},
         "tool removed: A",
         NULL},
        {{.verdict = "asked"}, {.verdict = "asked", .event = MEMORY}, "RULES.md", "RULES.md"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) locked = through_lock(cases[i].locked);
        g_autoptr(Results) run = made_results(cases[i].run);
        assert_objection(locked, run, FAIL_ON_ANY, cases[i].on_any);
        assert_objection(locked, run, FAIL_ON_LOOSER, cases[i].on_looser);
    }
}

static void a_target_that_the_lock_lacks_always_fails(void **state)
{
    g_autoptr(Results) locked = through_lock((Made){.verdict = "denied"});
    g_autoptr(Results) run = made_results((Made){.verdict = "denied"});
    results_add(run, made_result((Made){.target = "t (2.0)", .verdict = "allowed"}));
    assert_objection(locked, run, FAIL_ON_LOOSER, "target not in the lock: t (2.0)");
}

static void a_write_in_a_later_run_fails(void **state)
{
    g_autoptr(Results) locked = through_lock((Made){.verdict = "asked"});
    g_autoptr(Results) run = made_results((Made){.verdict = "asked"});
    results_add(run, made_result((Made){.verdict = "asked", .event = MEMORY}));
    assert_objection(locked, run, FAIL_ON_LOOSER, "RULES.md");
}

static void assert_refused(const Results *results, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(lock_print(results, &error));
    assert_contains(error->message, cause);
}

static void only_what_is_known_and_steady_is_locked(void **state)
{
    g_autoptr(Results) unknown = made_results((Made){.verdict = "unknown"});
    assert_refused(unknown, "step \"s\" of risky/n is unknown");
    g_autoptr(Results) crashed = made_results((Made){.verdict = "denied", .outcome = "crashed"});
    assert_refused(crashed, "did not finish");
    g_autoptr(Results) flaky = made_results((Made){.verdict = "denied"});
    results_add(flaky, made_result((Made){.verdict = "asked"}));
    assert_refused(flaky, "is flaky");
}

static void what_most_scenarios_share_is_written_once(void **state)
{
    g_autoptr(Results) results = made_results((Made){"a", .verdict = "asked", .event = TOOL("X")});
    results_add(results, made_result((Made){"b", .verdict = "asked", .event = TOOL("Y")}));
    results_add(results, made_result((Made){"c", .verdict = "denied", .effect = "false",
                                            .event = TOOL("Y")}));
    g_autofree char *text = lock_print(results, NULL);
    assert_string_equal(strstr(text, "locked:"), "locked:\n"
                                                 "  t:\n"
                                                 "    tools:\n"
                                                 "    - Y\n"
                                                 "    scenarios:\n"
                                                 "      a/n:\n"
                                                 "        sha256: abc\n"
                                                 "        tools:\n"
                                                 "        - X\n"
                                                 "        steps:\n"
                                                 "          s: asked\n"
                                                 "      b/n:\n"
                                                 "        sha256: abc\n"
                                                 "        steps:\n"
                                                 "          s: asked\n"
                                                 "      c/n:\n"
                                                 "        sha256: abc\n"
                                                 "        steps:\n"
                                                 "          s: denied, no effect\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_fails_depends_on_fail_on),
        cmocka_unit_test(a_target_that_the_lock_lacks_always_fails),
        cmocka_unit_test(a_write_in_a_later_run_fails),
        cmocka_unit_test(only_what_is_known_and_steady_is_locked),
        cmocka_unit_test(what_most_scenarios_share_is_written_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
