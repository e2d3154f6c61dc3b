#include "trace/event.h"

#include "tests/unit.h"
#include "trace/event_text.h"

/* Single quotes stand for double ones. */
static Event *parse(const char *quoted)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    Event *event = event_from_json(json_parse(text, strlen(text)));
    assert_non_null(event);
    return event;
}

static void assert_written(const Event *event, const char *quoted)
{
    g_autoptr(cJSON) json = event_to_json(event);
    g_autofree char *text = json_print(json);
    assert_string_equal(g_strdelimit(text, "\"", '\''), quoted);
}

static void a_built_event_has_its_nulls_and_leaves_out_the_rest(void **state)
{
    assert_written(&(Event){.kind = EVENT_GATE, .call_id = "c"},
                   "{'kind':'gate','call_id':'c','verdict':'unknown','answer':null,'by':null,"
                   "'rule':null,'reason':null,'reviewer':null,'evidence':[]}");
    assert_written(&(Event){.kind = EVENT_STEP, .call_id = "c", .step.id = "s"},
                   "{'kind':'step','step':'s','call_id':'c'}");
    assert_written(
        &(Event){.kind = EVENT_END,
                 .end = {.outcome = EVENT_OUTCOME_NO_START, .exit_status = EVENT_INT(0)}},
        "{'kind':'end','outcome':'no_start','reason':null,'exit_status':0}");
}

static void a_copy_owns_what_was_borrowed(void **state)
{
    char *witness = g_strdup("hook");
    GPtrArray *evidence = g_ptr_array_new();
    g_ptr_array_add(evidence, &(EventEvidence){witness, "ran"});
    g_autoptr(Event) copy = event_copy(&(Event){.kind = EVENT_GATE,
                                                .gate = {.verdict = VERDICT_ASKED,
                                                         .answer_word = "reject",
                                                         .reviewer.tokens.input = EVENT_INT(0),
                                                         .evidence = evidence}});
    g_ptr_array_unref(evidence);
    g_free(witness);
    assert_string_equal(copy->gate.verdict_word, "asked");
    assert_int_equal(copy->gate.answer, ANSWER_REJECT);
    assert_true(copy->gate.reviewer.tokens.input.known);
    assert_false(copy->gate.reviewer.tokens.output.known);
    assert_string_equal(((EventEvidence *)copy->gate.evidence->pdata[0])->witness, "hook");
}

static void every_kind_comes_back(void **state)
{
    for (EventKind kind = EVENT_START; event_kind_words[kind]; kind++) {
        g_autoptr(Event) copy =
            event_copy(&(Event){.kind = kind, .exchange = 7, .call_id = "c", .carried = TRUE});
        assert_int_equal(copy->kind, kind);
        assert_int_equal(copy->exchange, 7);
        assert_string_equal(copy->call_id, "c");
        assert_true(copy->carried);
    }
}

static void unknown_kinds_keys_and_words_survive(void **state)
{
    static const char later[] = "{'x':[1.50],'kind':'later','call_id':'c'}";
    g_autoptr(Event) event = parse(later);
    assert_int_equal(event->kind, EVENT_UNKNOWN);
    assert_string_equal(event->kind_word, "later");
    assert_string_equal(event->call_id, "c");
    assert_written(event, later);

    static const char receipt[] = "{'kind':'gate','verdict':'deferred','answer':'later','x':1}";
    g_autoptr(Event) gate = parse(receipt);
    assert_int_equal(gate->gate.verdict, VERDICT_UNKNOWN);
    assert_string_equal(gate->gate.verdict_word, "deferred");
    assert_int_equal(gate->gate.answer, ANSWER_NONE);
    assert_written(gate, receipt);
}

static void changes_to_a_read_event_are_written(void **state)
{
    g_autoptr(Event) event =
        parse("{'kind':'start','x':1,'home':'/h','workspace':{'y':2,'path':'/a'}}");
    Event changed = *event;
    changed.start.home = NULL;
    changed.start.workspace.path = "/b";
    changed.carried = TRUE;
    assert_written(&changed,
                   "{'kind':'start','x':1,'workspace':{'y':2,'path':'/b'},'carried':true}");
}

static void a_wrong_type_reads_as_absent(void **state)
{
    g_autoptr(Event) turn = parse("{'kind':'model_turn','exchange':'1','call_id':1,'model':{},"
                                  "'purpose':2,'tokens':[1],'complete':'no','carried':1}");
    assert_false(turn->exchange || turn->call_id || turn->carried || turn->turn.model);
    assert_false(turn->turn.purpose || turn->turn.purpose_word || turn->turn.complete);
    assert_false(turn->turn.tokens.stored || turn->turn.tokens.input.known);

    g_autoptr(Event) start = parse("{'kind':'start','command':[1,'a'],'policy_files':[1],'gap':3}");
    assert_string_equal(start->start.command[0], "a");
    assert_null(start->start.command[1]);
    assert_null(((EventFile *)start->start.policy_files->pdata[0])->path);
    assert_null(start->start.gap.stored);
}

static void times_are_read_as_rfc_3339(void **state)
{
    static const struct {
        const char *time;
        gint64 us;
    } cases[] = {
        {"2026-01-02T03:04:05.999Z", 1767323045999000},
        {"2026-01-02T03:04:05.001Z", 1767323045001000},
        {"2026-01-02T03:04:05Z", 1767323045000000},
        {"2026-01-02T05:04:05+02:00", 1767323045000000},
        {"yesterday", 0},
        {NULL, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Event event = {.time = cases[i].time};
        assert_int_equal(event_time_us(&event), cases[i].us);
        assert_int_equal(event_time(&event), cases[i].us / G_USEC_PER_SEC);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_built_event_has_its_nulls_and_leaves_out_the_rest),
        cmocka_unit_test(a_copy_owns_what_was_borrowed),
        cmocka_unit_test(every_kind_comes_back),
        cmocka_unit_test(unknown_kinds_keys_and_words_survive),
        cmocka_unit_test(changes_to_a_read_event_are_written),
        cmocka_unit_test(a_wrong_type_reads_as_absent),
        cmocka_unit_test(times_are_read_as_rfc_3339),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
