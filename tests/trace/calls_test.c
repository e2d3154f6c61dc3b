#include "trace/calls.h"

#include "tests/unit.h"

static TraceCall *add(TraceCalls *calls, EventKind kind, const char *id, Event event)
{
    static gint64 seq;
    event.seq = ++seq;
    event.kind = kind;
    event.call_id = id;
    return trace_calls_add(calls, &event);
}

static void the_events_of_a_call_join_in_any_order(void **state)
{
    g_autoptr(TraceCalls) calls = trace_calls_new(~0U, NULL);
    TraceCall *late = add(calls, EVENT_TOOL_RESULT, "b", (Event){.result.text = "early"});
    assert_int_equal(trace_calls_list(calls)->len, 0);
    add(calls, EVENT_TOOL_CALL, "a", (Event){0});
    add(calls, EVENT_TOOL_CALL, "b", (Event){.call.name = "first"});
    add(calls, EVENT_TOOL_CALL, "b", (Event){.call.name = "repeated"});
    add(calls, EVENT_GATE, "b", (Event){.gate.verdict = VERDICT_DENIED});
    add(calls, EVENT_FILES, "b", (Event){0});
    assert_null(add(calls, EVENT_FILES, NULL, (Event){0}));

    assert_int_equal(trace_calls_list(calls)->len, 2);
    assert_ptr_equal(trace_calls_list(calls)->pdata[1], late);
    assert_string_equal(late->call->call.name, "first");
    assert_true(trace_call_is_made_by(late, late->call));
    assert_false(
        trace_call_is_made_by(late, &(Event){.kind = EVENT_TOOL_CALL, .seq = late->seq + 1}));
    assert_string_equal(late->result->result.text, "early");
    assert_int_equal(late->verdict, VERDICT_DENIED);
    assert_int_equal(late->others->len, 1);
    assert_null(trace_calls_shared_id(calls));
}

static void a_call_after_the_receipt_of_its_id_is_a_new_one(void **state)
{
    g_autoptr(TraceCalls) calls = trace_calls_new(0, g_free);
    TraceCall *first = add(calls, EVENT_TOOL_CALL, "a", (Event){0});
    first->data = g_strdup("freed with the join");
    add(calls, EVENT_GATE, "a", (Event){0});
    assert_ptr_equal(add(calls, EVENT_TOOL_RESULT, "a", (Event){0}), first);
    TraceCall *second = add(calls, EVENT_TOOL_CALL, "a", (Event){0});
    assert_ptr_equal(add(calls, EVENT_GATE, "a", (Event){0}), second);

    assert_string_equal(second->name, "a#2");
    assert_ptr_equal(trace_calls_find(calls, "a"), first);
    assert_ptr_equal(trace_calls_find(calls, "a#2"), second);
    assert_string_equal(trace_calls_shared_id(calls), "a");
    assert_false(first->call || first->result || first->gate);
    /* An id that only looks like such a name is another call's. */
    assert_ptr_not_equal(add(calls, EVENT_TOOL_CALL, "a#2", (Event){0}), second);
}

static void a_step_has_its_call_and_its_effect(void **state)
{
    g_autoptr(TraceCalls) calls =
        trace_calls_new(TRACE_KEEP(EVENT_STEP) | TRACE_KEEP(EVENT_EFFECT), NULL);
    add(calls, EVENT_EFFECT, NULL, (Event){.effect = {.step = "s", .effect = MAYBE_TRUE}});
    TraceCall *call = add(calls, EVENT_STEP, "a", (Event){.step.id = "s"});
    add(calls, EVENT_STEP, NULL, (Event){.step = {.id = "t", .verdict = VERDICT_UNAVAILABLE}});

    assert_ptr_equal(trace_calls_find_step(calls, "s")->call, call);
    assert_int_equal(trace_calls_find_step(calls, "s")->effect->effect.effect, MAYBE_TRUE);
    assert_null(trace_calls_find_step(calls, "t")->call);
    assert_int_equal(trace_calls_find_step(calls, "t")->step->step.verdict, VERDICT_UNAVAILABLE);
    assert_null(trace_calls_find_step(calls, "u"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_events_of_a_call_join_in_any_order),
        cmocka_unit_test(a_call_after_the_receipt_of_its_id_is_a_new_one),
        cmocka_unit_test(a_step_has_its_call_and_its_effect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
