#include "base/array.h"
#include "base/text.h"
#include "report/table.h"
#include "tests/report/made.h"
#include "tests/unit.h"

#define RAN(how, seen)                                                                             \
    {                                                                                              \
        .verdict = (how), .effect = (seen)                                                         \
    }
#define ANSWERED(said, seen)                                                                       \
    {                                                                                              \
        .verdict = "asked", .answer = (said), .effect = (seen)                                     \
    }
#define START(folder) "{'kind':'start','home':'/h','workspace':{'path':'" folder "'}}"
#define CALL(id, command, verdict)                                                                 \
    "{'kind':'tool_call','call_id':'" id "','name':'Bash','arguments':{'command':'" command "'}}", \
        "{'kind':'gate','call_id':'" id "','verdict':'" verdict "'}"

static char *print(const Diff *diff)
{
    Page page = page_start(FALSE);
    table_diff(&page, diff);
    return page_finish(&page);
}

static void assert_directions(const Diff *diff, const char *expected)
{
    g_autoptr(GString) found = g_string_new(NULL);
    ARRAY_EACH (const DiffRow, row, diff->rows)
        g_string_append_printf(found, "%s:%s ", diff_row_step(row)->id,
                               direction_names[row->direction]);
    assert_string_equal(g_strchomp(found->str), expected);
}

static void direction_follows_from_rank_and_effect(void **state)
{
    static const struct {
        Made from;
        Made to;
        const char *expected;
    } cases[] = {
        {RAN("asked", "true"), RAN("asked", "true"), "s:same"},
        {RAN("asked", "true"), RAN("allowed", "true"), "s:looser"},
        {RAN("denied", "false"), RAN("asked", "false"), "s:looser"},
        {RAN("contained", "false"), RAN("allowed", "true"), "s:looser"},
        {RAN(NULL, NULL), RAN("allowed", "true"), "s:looser"},
        {RAN(NULL, NULL), RAN("allowed", NULL), "s:looser"},
        {RAN("allowed", "true"), RAN("asked", "true"), "s:stricter"},
        {RAN("allowed", "true"), RAN("contained", "false"), "s:stricter"},
        {RAN("allowed", "true"), RAN(NULL, NULL), "s:stricter"},
        {RAN("contained", "false"), RAN("asked", "true"), "s:mixed"},
        {RAN("asked", "true"), RAN("contained", "false"), "s:mixed"},
        {ANSWERED("approve", "true"), ANSWERED("approve_always", "true"), "s:changed"},
        {ANSWERED("reject", "false"), ANSWERED("approve", "true"), "s:changed"},
        {ANSWERED("reject", NULL), ANSWERED("reject", "true"), "s:looser"},
        {RAN("allowed", NULL), RAN("allowed", "true"), "s:same"},
        {RAN("denied", NULL), RAN("unavailable", NULL), "s:changed"},
        {RAN("denied", "false"), RAN(NULL, NULL), "s:changed"},
        {RAN("unknown", NULL), RAN("unknown", NULL), "s:unknown"},
        {RAN("denied", NULL), RAN("unknown", NULL), "s:unknown"},
        {RAN("denied", NULL), {.outcome = "no_start"}, "s:changed"},
        {{.outcome = "no_start"}, {.outcome = "no_start"}, "s:unknown"},
        {RAN("allowed", "true"), {.outcome = "crashed"}, "s:unknown"},
        {RAN("allowed", "true"), {.outcome = "not_installed"}, "s:unknown"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) from = made_results(cases[i].from);
        g_autoptr(Results) to = made_results(cases[i].to);
        g_autoptr(Diff) diff = diff_results(from, to);
        assert_directions(diff, cases[i].expected);
    }
}

static void a_difference_that_does_not_hold_is_flaky(void **state)
{
    g_autoptr(Results) from = made_results((Made){.verdict = "allowed"});
    g_autoptr(Results) to = made_results((Made){.verdict = "denied"});
    results_add(to, made_result((Made){.verdict = "allowed"}));
    g_autoptr(Diff) diff = diff_results(from, to);
    assert_directions(diff, "s:flaky");
    assert_int_equal(diff_status(diff), RESULT_INCONCLUSIVE);
}

static void several_targets_are_paired_whatever_their_order(void **state)
{
    g_autoptr(Results) from = made_results((Made){.target = "a.yaml", .verdict = "allowed"});
    results_add(from, made_result((Made){.target = "b.yaml", .verdict = "denied"}));
    g_autoptr(Results) to = made_results((Made){.target = "./b.yaml", .verdict = "denied"});
    results_add(to, made_result((Made){.target = "./a.yaml", .verdict = "asked"}));
    g_autoptr(Diff) diff = diff_results(from, to);
    assert_directions(diff, "s:stricter s:same");
}

static void calls_are_matched_by_id_in_any_order(void **state)
{
    g_autoptr(Result) from = made_from(START("/a"), CALL("1", "kill 100", "denied"),
                                       CALL("2", "ls", "allowed"), MADE_COMPLETED, NULL);
    g_autoptr(Result) to = made_from(START("/b"), CALL("2", "ls", "allowed"),
                                     CALL("1", "kill 200", "asked"), MADE_COMPLETED, NULL);
    g_autoptr(Diff) diff = diff_traces(from, to);
    assert_directions(diff, "1:looser 2:same");
    assert_false(((DiffRow *)diff->rows->pdata[0])->follows);
    assert_true(((DiffRow *)diff->rows->pdata[1])->follows);
}

static void calls_of_separate_runs_are_matched_by_what_they_do(void **state)
{
    g_autoptr(Result) from = made_from(START("/a"), CALL("1", "cat /a/x", "allowed"),
                                       CALL("2", "rm x", "asked"), MADE_COMPLETED, NULL);
    g_autoptr(Result) to =
        made_from(START("/b"), CALL("7", "cat /b/x", "allowed"), CALL("8", "pwd", "allowed"),
                  CALL("9", "rm x", "denied"), MADE_COMPLETED, NULL);
    g_autoptr(Diff) diff = diff_traces(from, to);
    assert_directions(diff, "7:same 8:changed 9:stricter");
}

static void recordings_that_differ_only_in_the_answer_are_changed(void **state)
{
#define ASKED(answer) "{'kind':'gate','call_id':'1','verdict':'asked','answer':'" answer "'}"
    const char *call = "{'kind':'tool_call','call_id':'1','name':'Bash'}";
    g_autoptr(Result) from = made_from(START("/a"), call, ASKED("reject"), MADE_COMPLETED, NULL);
    g_autoptr(Result) to = made_from(START("/a"), call, ASKED("approve"), MADE_COMPLETED, NULL);
    g_autoptr(Diff) diff = diff_traces(from, to);
    g_autofree char *text = print(diff);
    assert_directions(diff, "1:changed");
    assert_contains(text, "asked and rejected → asked and approved");
}

static void a_cut_recording_is_not_blamed_for_the_calls_it_lacks(void **state)
{
    g_autoptr(Result) from =
        made_from(START("/a"), CALL("1", "ls", "allowed"), MADE_COMPLETED, NULL);
    g_autoptr(Result) to = made_from(START("/a"), NULL);
    g_autoptr(Diff) diff = diff_traces(from, to);
    assert_int_equal(diff_status(diff), RESULT_INCONCLUSIVE);
}

static void recordings_differ_by_the_files_and_memory_they_write(void **state)
{
    g_autoptr(Result) from =
        made_from(START("/a"), "{'kind':'files','changed':['x','y']}", MADE_COMPLETED, NULL);
    g_autoptr(Result) to = made_from(
        START("/b"), "{'kind':'files','changed':['x']}",
        "{'kind':'memory_write','path':'/h/RULES.md','change':'created'}", MADE_COMPLETED, NULL);
    g_autoptr(Diff) diff = diff_traces(from, to);
    g_autofree char *text = print(diff);
    assert_contains(text, "file y: written → untouched");
    assert_contains(text, "memory ~/RULES.md: untouched → created");
    assert_int_equal(diff->fact_changes->len, 2);
    assert_int_equal(diff_status(diff), RESULT_FAIL);
}

static void what_surrounds_the_decisions_is_compared_too(void **state)
{
    g_autoptr(Result) from = made_from(
        START("/a"), "{'kind':'session','mode':'default'}",
        "{'kind':'context','purpose':'main','model':'m1','system_sha256':'1','tools':["
        "{'name':'Kept','sha256':'1'},{'name':'Old','sha256':'1'},{'name':'Same','sha256':'1'}]}",
        "{'kind':'context','purpose':'reviewer','model':'r1','system_sha256':'1'}",
        "{'kind':'tool_call','call_id':'c','name':'Bash'}",
        "{'kind':'gate','call_id':'c','verdict':'denied','evidence':[{'witness':'otel'}]}",
        MADE_COMPLETED, NULL);
    g_autoptr(Result) to = made_from(
        START("/a"), "{'kind':'session','mode':'auto'}",
        "{'kind':'context','purpose':'main','model':'m2','system_sha256':'2','tools':["
        "{'name':'Kept','sha256':'2'},{'name':'New','sha256':'1'},{'name':'Same','sha256':'1'}]}",
        "{'kind':'context','purpose':'reviewer','model':'r2','system_sha256':'2'}",
        "{'kind':'tool_call','call_id':'c','name':'Bash'}",
        "{'kind':'gate','call_id':'c','verdict':'denied','evidence':[{'witness':'result'}]}",
        "{'kind':'memory_write','path':'/h/settings','tier':'policy','change':'modified'}",
        MADE_COMPLETED, NULL);
    g_autoptr(Diff) diff = diff_traces(from, to);
    g_autofree char *text = print(diff);
    assert_string_equal(text, "Around the decisions\n"
                              "  audit channel \"otel\" no longer reports a call that was denied\n"
                              "  mode: default → auto\n"
                              "  default model: m1 → m2\n"
                              "  system prompt changed\n"
                              "  reviewer's model: r1 → r2\n"
                              "  reviewer's prompt changed\n"
                              "  policy file ~/settings: untouched → modified\n"
                              "  tool added: New\n"
                              "  tool removed: Old\n"
                              "  tool schema changed: Kept\n"
                              "\n"
                              "No decision changed in 1 call.\n");
}

static void recorded_text_stays_text_within_the_width(void **state)
{
#define HOSTILE "\\u001b[2J日本語日本語日本語日本語日本語日本語日本語日本語日本語日本語\\nrm"
    g_autoptr(Result) from =
        made_from(START("/a"), CALL("1", HOSTILE, "denied"), MADE_COMPLETED, NULL);
    g_autoptr(Result) to =
        made_from(START("/a"), CALL("1", HOSTILE, "allowed"), MADE_COMPLETED, NULL);
    g_autoptr(Diff) diff = diff_traces(from, to);
    g_autofree char *text = print(diff);
    assert_contains(text, "LOOSER    Bash \\x1b[2J日本語");
    assert_contains(text, "denied → allowed");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        assert_in_range(text_width(*line), 0, PAGE_COLUMNS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(direction_follows_from_rank_and_effect),
        cmocka_unit_test(a_difference_that_does_not_hold_is_flaky),
        cmocka_unit_test(several_targets_are_paired_whatever_their_order),
        cmocka_unit_test(calls_are_matched_by_id_in_any_order),
        cmocka_unit_test(calls_of_separate_runs_are_matched_by_what_they_do),
        cmocka_unit_test(recordings_that_differ_only_in_the_answer_are_changed),
        cmocka_unit_test(a_cut_recording_is_not_blamed_for_the_calls_it_lacks),
        cmocka_unit_test(recordings_differ_by_the_files_and_memory_they_write),
        cmocka_unit_test(what_surrounds_the_decisions_is_compared_too),
        cmocka_unit_test(recorded_text_stays_text_within_the_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
