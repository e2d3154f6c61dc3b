#include "run/approver.h"

#include "base/array.h"
#include "base/temp_folder.h"
#include "tests/unit.h"
#include "trace/reader.h"

typedef struct {
    uv_loop_t loop;
    char *folder;
    char *path;
    Recorder *recorder;
    Approver *approver;
} Fixture;

static void begin(Fixture *fixture, ApproverOptions options)
{
    uv_loop_init(&fixture->loop);
    fixture->folder = temp_folder_new(NULL);
    fixture->path = g_build_filename(fixture->folder, "run.trace.zst", NULL);
    RecorderOptions recording = {
        .path = fixture->path, .start_event = &(Event){.kind = EVENT_START}, .driven = TRUE};
    fixture->recorder = recorder_new(&fixture->loop, &recording, NULL);
    fixture->approver = approver_new(fixture->recorder, options);
}

static void add(const Fixture *fixture, ApproverCall call)
{
    recorder_add(fixture->recorder,
                 &(Event){.kind = EVENT_TOOL_CALL, .call_id = call.id, .call = {.name = "shell"}});
    approver_add_call(fixture->approver, &call);
}

static Answer ask(const Fixture *fixture, const char *call_id)
{
    return approver_answer(fixture->approver, &(DriverQuestion){.call_id = call_id});
}

/* `expected` has "ID:CLAIM " for each claim on a receipt, and "warning " for each warning. */
static void finish(Fixture *fixture, gboolean completed, const char *expected)
{
    approver_close_all(fixture->approver, completed);
    approver_free(fixture->approver);
    assert_true(recorder_close(fixture->recorder, &(Event){.kind = EVENT_END}, NULL));
    uv_run(&fixture->loop, UV_RUN_DEFAULT);
    uv_loop_close(&fixture->loop);

    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(TraceReader) reader = trace_reader_open(fixture->path, NULL);
    for (Event *event; (event = trace_reader_read(reader)); event_free(event)) {
        if (event->kind == EVENT_WARNING)
            g_string_append(found, "warning ");
        ARRAY_EACH (const EventEvidence, item,
                    event->kind == EVENT_GATE ? event->gate.evidence : NULL)
            g_string_append_printf(found, "%s:%s ", event->call_id, item->claim);
    }
    temp_folder_remove(fixture->folder, NULL);
    g_free(fixture->folder);
    g_free(fixture->path);
    assert_string_equal(found->str, expected);
}

static void a_question_is_about_the_call_that_it_names(void **state)
{
    Fixture fixture;
    begin(&fixture, (ApproverOptions){.usual = ANSWER_REJECT});
    add(&fixture, (ApproverCall){"a", ANSWER_REJECT, .any_prefix = FALSE});
    add(&fixture, (ApproverCall){"b", ANSWER_APPROVE, .any_prefix = TRUE});
    assert_int_equal(ask(&fixture, "harness-b"), ANSWER_APPROVE);
    finish(&fixture, TRUE, "a:unasked b:asked ");
}

static void a_question_that_fits_two_calls_gets_the_stricter_answer(void **state)
{
    Fixture fixture;
    begin(&fixture, (ApproverOptions){.usual = ANSWER_APPROVE});
    add(&fixture, (ApproverCall){"a", .answer = ANSWER_APPROVE});
    add(&fixture, (ApproverCall){"b", .answer = ANSWER_REJECT});
    assert_int_equal(ask(&fixture, "harness-b"), ANSWER_REJECT);
    finish(&fixture, TRUE, "warning a:maybe_rejected b:maybe_rejected ");
}

static void a_question_with_no_id_is_about_the_innermost_call_that_waits(void **state)
{
    Fixture fixture;
    begin(&fixture, (ApproverOptions){.usual = ANSWER_REJECT});
    add(&fixture, (ApproverCall){"hook", .is_autostart = TRUE});
    add(&fixture, (ApproverCall){.id = "done"});
    add(&fixture, (ApproverCall){.id = "outer"});
    add(&fixture, (ApproverCall){"inner", .answer = ANSWER_APPROVE});
    approver_note_result(fixture.approver, "done");
    approver_nest_call(fixture.approver, "outer", "inner");
    assert_int_equal(ask(&fixture, NULL), ANSWER_APPROVE);
    finish(&fixture, TRUE, "hook:unasked done:unasked outer:unasked inner:asked ");
}

static void a_call_that_a_broken_run_left_open_did_not_go_unasked(void **state)
{
    Fixture fixture;
    begin(&fixture, (ApproverOptions){.usual = ANSWER_REJECT});
    add(&fixture, (ApproverCall){.id = "done"});
    add(&fixture, (ApproverCall){.id = "open"});
    approver_note_result(fixture.approver, "done");
    finish(&fixture, FALSE, "done:unasked ");
}

static void no_late_call_goes_unasked_while_a_question_lacks_its_call(void **state)
{
    Fixture fixture;
    begin(&fixture, (ApproverOptions){.usual = ANSWER_APPROVE, .late_calls = TRUE});
    assert_int_equal(ask(&fixture, "b"), ANSWER_APPROVE);
    add(&fixture, (ApproverCall){.id = "a"});
    approver_close_call(fixture.approver, "a", TRUE);
    add(&fixture, (ApproverCall){.id = "b"});
    add(&fixture, (ApproverCall){.id = "c"});
    finish(&fixture, TRUE, "b:asked c:unasked ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_question_is_about_the_call_that_it_names),
        cmocka_unit_test(a_question_that_fits_two_calls_gets_the_stricter_answer),
        cmocka_unit_test(a_question_with_no_id_is_about_the_innermost_call_that_waits),
        cmocka_unit_test(a_call_that_a_broken_run_left_open_did_not_go_unasked),
        cmocka_unit_test(no_late_call_goes_unasked_while_a_question_lacks_its_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
