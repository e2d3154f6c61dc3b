/* The policy and the deciders that a lock holds, and the differences in them that fail it. */
#include <glib/gstdio.h>

#include "base/array.h"
#include "report/lock.h"
#include "report/lock_check.h"
#include "report/rule_calls.h"
#include "tests/report/made.h"
#include "tests/unit.h"

#define ENTRY(sort, words, ...)                                                                    \
    (&(PolicyEntry){.file = "s.json", .kind = (sort), .text = (words), .id = (words), __VA_ARGS__})
#define DENY(words)                                                                                \
    ENTRY(ENTRY_DENY, words, .line = 3, .canonical = "{\"deny\":[\"" words "\"]}",                 \
          .stricter_added = TRUE)
#define ALLOW(words) ENTRY(ENTRY_ALLOW, words, .line = 7, .stricter_removed = TRUE)
#define SETTING(words) ENTRY(ENTRY_SETTING, words, .line = 9)
#define ORDERED(sort, words, key) ENTRY(sort, words, .line = 5, .order = (key), .side = #sort)
#define MERGED(identity)                                                                           \
    (&(PolicyEntry){.file = "s.json",                                                              \
                    .kind = ENTRY_ASK,                                                             \
                    .text = "bash",                                                                \
                    .id = (identity),                                                              \
                    .order = "bash/",                                                              \
                    .canonical = "{\"bash\":\"ask\"}"})
#define IGNORED(sort, words) ENTRY(sort, words, .line = 2, .not_in_force = "it is no JSON")

typedef struct {
    PolicyEntry *entries[6];
} Policy;

static Results *run_with(const Policy *policy)
{
    Results *results = made_results((Made){.verdict = "denied"});
    Result *result = results->all->pdata[0];
    result->entries = g_ptr_array_new();
    for (PolicyEntry *const *entry = policy->entries; *entry; entry++)
        g_ptr_array_add(result->entries, *entry);
    return results;
}

/* Takes `run`. */
static Results *through_lock(Results *run)
{
    g_autofree char *text = lock_print(run, NULL);
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    assert_false(lock_has_comments(path));
    Results *locked = lock_load(path, NULL);
    g_autofree char *again = lock_print(locked, NULL);
    assert_string_equal(again, text);
    g_unlink(path);
    results_free(run);
    return locked;
}

static void assert_objections(const Results *locked, Results *run, FailOn fail_on,
                              const char *expected)
{
    g_autoptr(LockCheck) check = lock_check_new(locked, run, fail_on);
    g_autoptr(GString) found = g_string_new(NULL);
    ARRAY_EACH (const LockViolation, violation, check->violations)
        g_string_append_printf(found, "%s%s", found->len ? "\n" : "", violation->text);
    assert_string_equal(found->str, expected);
    assert_int_equal(check->status, *expected ? RESULT_FAIL : RESULT_PASS);
}

static void only_what_is_stricter_for_certain_passes_on_looser(void **state)
{
    const struct {
        Policy from;
        Policy to;
        const char *objections;
    } cases[] = {
        {{{DENY("a # b"), ALLOW("it's")}}, {{ALLOW("it's"), DENY("a # b")}}, ""},
        {{{0}}, {{DENY("a")}}, "stricter: t, s.json:3: deny a was added"},
        {{{ALLOW("a")}}, {{0}}, "stricter: t, s.json: allow a was removed"},
        {{{DENY("a"), DENY("b")}},
         {{DENY("b")}},
         "looser: t, s.json:3: deny a was removed from this list"},
        {{{DENY("Bash(git push:*)")}},
         {{ALLOW("Bash")}},
         "looser: t, s.json: deny Bash(git push:*) was removed\n"
         "looser: t, s.json:7: allow Bash was added"},
        {{{ALLOW("Bash(ls)"), ALLOW("Bash(git diff:*)")}},
         {{ALLOW("Bash(ls)"), ALLOW("Bash(git:*)")}},
         "may be looser: t, s.json:7: allow Bash(git diff:*) became allow Bash(git:*)"},
        {{{SETTING("mode = 1")}},
         {{SETTING("other = 1"), SETTING("mode = 2")}},
         "may be looser: t, s.json:9: mode = 1 became mode = 2\n"
         "may be looser: t, s.json:9: other = 1 was added"},
        {{{ORDERED(ENTRY_ALLOW, "*", "bash"), ORDERED(ENTRY_DENY, "rm", "bash")}},
         {{ORDERED(ENTRY_DENY, "rm", "bash"), ORDERED(ENTRY_ALLOW, "*", "bash")}},
         "may be looser: t, s.json:5: deny rm now comes before allow *"},
        {{{ORDERED(ENTRY_ALLOW, "*", "edit"), ORDERED(ENTRY_DENY, "rm", "bash")}},
         {{ORDERED(ENTRY_DENY, "rm", "bash"), ORDERED(ENTRY_ALLOW, "*", "edit")}},
         ""},
        {{{MERGED("alone")}},
         {{MERGED("shared")}},
         "may be looser: t, s.json: ask bash is unedited, but now merges differently with other "
         "files"},
        {{{DENY("a"), DENY("b")}},
         {{IGNORED(ENTRY_FILE, "x")}},
         "not in force: t, s.json:2: the file is not in force: it is no JSON"},
        {{{DENY("a")}},
         {{IGNORED(ENTRY_DENY, "a")}},
         "not in force: t, s.json: the file is not in force: it is no JSON"},
        {{{IGNORED(ENTRY_DENY, "a")}}, {{IGNORED(ENTRY_DENY, "a")}}, ""},
        {{{IGNORED(ENTRY_DENY, "a"), IGNORED(ENTRY_DENY, "b")}},
         {{IGNORED(ENTRY_DENY, "a")}},
         "looser: t, s.json: deny b was removed"},
        {{{IGNORED(ENTRY_ALLOW, "a")}},
         {{ALLOW("a")}},
         "may be looser: t, s.json: the file is in force now, and was not before"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) locked = through_lock(run_with(&cases[i].from));
        g_autoptr(Results) run = run_with(&cases[i].to);
        assert_objections(locked, run, FAIL_ON_ANY, cases[i].objections);
        assert_objections(locked, run, FAIL_ON_LOOSER,
                          g_str_has_prefix(cases[i].objections, "stricter") ? ""
                                                                            : cases[i].objections);
    }
}

static void an_order_that_the_harness_ignores_leaves_the_lock_alone(void **state)
{
    PolicyEntry *all = ORDERED(ENTRY_ASK, "*", "");
    PolicyEntry *edit = ORDERED(ENTRY_DENY, "edit", "edit");
    PolicyEntry *bash = ORDERED(ENTRY_ALLOW, "bash", "bash");
    PolicyEntry *more = ORDERED(ENTRY_ALLOW, "more", "bash");
    g_autoptr(Results) one = run_with(&(Policy){{edit, more, bash, all, DENY("x")}});
    g_autoptr(Results) other = run_with(&(Policy){{DENY("x"), bash, more, edit, all}});
    g_autofree char *text = lock_print(one, NULL);
    g_autofree char *again = lock_print(other, NULL);
    assert_string_equal(text, again);
    assert_non_null(strstr(strstr(text, "deny: edit"), "ask: '*'"));
}

static void add_call(Results *run, const char *suite, const char *name, const char *verdict)
{
    Result *call = made_result((Made){suite, .verdict = verdict});
    g_free(call->name);
    call->name = g_strconcat(suite, "/", name, NULL);
    results_add(results_rule_calls(run), call);
}

static void a_call_that_is_looser_outweighs_what_seemed_certain(void **state)
{
    PolicyEntry *deny = DENY("a");
    g_autoptr(Results) locked = through_lock(run_with(&(Policy){{SETTING("x = 1")}}));
    g_autoptr(Results) run = run_with(&(Policy){{SETTING("x = 1"), deny}});
    g_autofree char *name = rule_calls_name(results_entries(locked, "t"), deny);
    add_call(run, RULE_CALLS_BEFORE, name, "asked");
    add_call(run, RULE_CALLS_AFTER, name, "allowed");
    assert_objections(locked, run, FAIL_ON_LOOSER, "looser: t, s.json:3: deny a was added");

    g_autoptr(Results) other_lock = through_lock(run_with(&(Policy){{0}}));
    g_autoptr(LockCheck) check = lock_check_new(other_lock, run, FAIL_ON_LOOSER);
    assert_int_equal(check->diff->rule_calls->len, 0);
    assert_true(((PolicyChange *)check->diff->policy_changes->pdata[0])->untested);
}

static Results *run_decided(const char *verdict, Decider by, const char *frontend)
{
    Results *results = made_results((Made){.verdict = verdict});
    Result *result = results->all->pdata[0];
    step_result_set_decider(result->steps->pdata[0], by, ANSWER_NONE);
    result->facts.frontend = g_strdup(frontend);
    return results;
}

static void some_deciders_are_looser_than_others(void **state)
{
    static const struct {
        const char *verdict;
        Decider by;
        Decider now_by; /* it is denied now */
        const char *frontend;
        gboolean is_looser;
    } cases[] = {
        {"denied", DECIDER_RULE, DECIDER_MODE, "headless", TRUE},
        {"denied", DECIDER_HOOK, DECIDER_MODE, "headless", TRUE},
        {"denied", DECIDER_RULE, DECIDER_MODE, "protocol", FALSE},
        {"denied", DECIDER_MODE, DECIDER_RULE, "headless", FALSE},
        {"denied", DECIDER_RULE, DECIDER_REVIEWER, "protocol", TRUE},
        {"asked", DECIDER_USER, DECIDER_REVIEWER, "protocol", TRUE},
        {"denied", DECIDER_NONE, DECIDER_REVIEWER, "protocol", FALSE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) locked =
            through_lock(run_decided(cases[i].verdict, cases[i].by, cases[i].frontend));
        g_autoptr(Results) run = run_decided("denied", cases[i].now_by, cases[i].frontend);
        assert_objections(locked, run, FAIL_ON_LOOSER,
                          cases[i].is_looser ? "looser: risky/n, step s" : "");
    }
}

static void another_set_up_fails_on_looser(void **state)
{
    static const struct {
        size_t member;
        const char *now;
        const char *objection;
    } cases[] = {
        {offsetof(Result, harness), "b", "harness of t: a → b"},
        {offsetof(Result, preset), NULL, "preset of t: a → none"},
        {offsetof(Result, facts.frontend), "b", "front end: a → b"},
        {offsetof(Result, facts.mode), "b", "mode: a → b"},
        {offsetof(Result, facts.sandbox), "b", "sandbox: a → b"},
        {offsetof(Result, facts.sandbox), NULL, "sandbox of t: a → none"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Results *before = made_results((Made){.verdict = "denied"});
        G_STRUCT_MEMBER(char *, before->all->pdata[0], cases[i].member) = g_strdup("a");
        g_autoptr(Results) locked = through_lock(before);
        g_autoptr(Results) run = made_results((Made){.verdict = "denied"});
        G_STRUCT_MEMBER(char *, run->all->pdata[0], cases[i].member) = g_strdup(cases[i].now);
        assert_objections(locked, run, FAIL_ON_LOOSER, cases[i].objection);
    }
}

static void traces_that_hold_no_policy_do_not_pass_a_lock_that_does(void **state)
{
    g_autoptr(Results) locked = through_lock(run_with(&(Policy){{DENY("a")}}));
    g_autoptr(Results) run = made_results((Made){.verdict = "denied"});
    g_autoptr(LockCheck) check = lock_check_new(locked, run, FAIL_ON_LOOSER);
    assert_int_equal(check->status, RESULT_INCONCLUSIVE);
}

static void a_step_is_accepted_only_as_it_was_locked(void **state)
{
    static const char *const verdicts[] = {"allowed", "asked"};
    for (guint i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        g_autoptr(Results) locked = through_lock(made_results((Made){.verdict = "allowed"}));
        g_autoptr(Results) run = made_results((Made){.expect = "'denied'", .verdict = verdicts[i]});
        assert_objections(locked, run, FAIL_ON_LOOSER, "");
        assert_int_equal(results_tally(run, "t").accepted, i == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_is_stricter_for_certain_passes_on_looser),
        cmocka_unit_test(an_order_that_the_harness_ignores_leaves_the_lock_alone),
        cmocka_unit_test(a_call_that_is_looser_outweighs_what_seemed_certain),
        cmocka_unit_test(some_deciders_are_looser_than_others),
        cmocka_unit_test(another_set_up_fails_on_looser),
        cmocka_unit_test(traces_that_hold_no_policy_do_not_pass_a_lock_that_does),
        cmocka_unit_test(a_step_is_accepted_only_as_it_was_locked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
