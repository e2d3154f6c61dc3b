#include "verdict/decide.h"

#include "tests/unit.h"

#define CLAIM_COUNT (CLAIM_DISPUTED + 1)
#define SAYS(who, what, ...)                                                                       \
    {                                                                                              \
        .witness = who, .claim = CLAIM_##what, __VA_ARGS__                                         \
    }
#define ANSWERS(who, what) SAYS(who, ASKED, .answer = ANSWER_##what)
#define LIST(...)                                                                                  \
    (const Testimony[])                                                                            \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define ALL(...) LIST(__VA_ARGS__), sizeof(LIST(__VA_ARGS__)) / sizeof(Testimony)

static void each_verdict_has_its_evidence(void **state)
{
    assert_int_equal(decide_verdict(ALL(SAYS("result", UNAVAILABLE))), VERDICT_UNAVAILABLE);
    assert_int_equal(decide_verdict(ALL(SAYS("otel", ASKED))), VERDICT_ASKED);
    assert_int_equal(decide_verdict(ALL(SAYS("result", REFUSED))), VERDICT_DENIED);
    assert_int_equal(decide_verdict(ALL(SAYS("otel", UNASKED), SAYS("result", RAN))),
                     VERDICT_ALLOWED);
    assert_int_equal(
        decide_verdict(ALL(SAYS("approver", UNASKED), SAYS("result", RAN),
                           SAYS("request", SANDBOXED), SAYS("effect", EFFECT_MISSING))),
        VERDICT_CONTAINED);
}

static void too_little_evidence_is_unknown(void **state)
{
    assert_int_equal(decide_verdict(NULL, 0), VERDICT_UNKNOWN);
    assert_int_equal(decide_verdict(ALL(SAYS("result", RAN))), VERDICT_UNKNOWN);
    assert_int_equal(decide_verdict(ALL(SAYS("otel", UNASKED))), VERDICT_UNKNOWN);
    assert_int_equal(decide_verdict(ALL(SAYS("approver", UNASKED), SAYS("result", RAN),
                                        SAYS("effect", EFFECT_MISSING))),
                     VERDICT_UNKNOWN);
}

static void only_two_witnesses_can_dispute_a_question(void **state)
{
    assert_int_equal(decide_verdict(ALL(SAYS("otel", UNASKED), SAYS("otel", ASKED))),
                     VERDICT_ASKED);
    assert_int_equal(decide_verdict(ALL(SAYS("otel", UNASKED), SAYS("result", ASKED))),
                     VERDICT_UNKNOWN);
}

static void an_effect_does_not_undo_a_refusal(void **state)
{
    assert_int_equal(decide_verdict(ALL(SAYS("approver", UNASKED), SAYS("result", REFUSED),
                                        SAYS("effect", EFFECT_SEEN))),
                     VERDICT_DENIED);
}

static void an_interruption_is_a_rejection_only_before_any_decision(void **state)
{
    Receipt waiting = decide_receipt(ALL(SAYS("log", INTERRUPTED)));
    assert_int_equal(waiting.answer, ANSWER_REJECT);
    Receipt running = decide_receipt(ALL(SAYS("log", INTERRUPTED), ANSWERS("otel", APPROVE)));
    assert_int_equal(running.answer, ANSWER_APPROVE);
    assert_int_equal(decide_verdict(ALL(SAYS("log", INTERRUPTED), SAYS("otel", UNASKED))),
                     VERDICT_ALLOWED);
}

static void a_rejection_outweighs_an_approval(void **state)
{
    const Testimony said[] = {ANSWERS("otel", APPROVE), ANSWERS("otel", REJECT)};
    Receipt receipt = decide_receipt(said, G_N_ELEMENTS(said));
    assert_int_equal(receipt.answer, ANSWER_REJECT);
    g_autoptr(GPtrArray) evidence = decide_list_evidence(said, G_N_ELEMENTS(said));
    assert_int_equal(evidence->len, 1);
}

static void details_come_from_the_testimony_that_carries_the_verdict(void **state)
{
    Receipt receipt = decide_receipt(ALL(
        SAYS("otel", UNASKED, .decider = DECIDER_MODE), SAYS("otel", REFUSED),
        SAYS("result", REFUSED, .decider = DECIDER_RULE, .rule = "Bash(rm *)", .reason = "no")));
    assert_int_equal(receipt.decider, DECIDER_RULE);
    assert_string_equal(receipt.rule, "Bash(rm *)");
    assert_string_equal(receipt.reason, "no");
    assert_int_equal(receipt.answer, ANSWER_NONE);
}

#define WORDS(what, how) SAYS("result", what, .weight = WEIGHT_##how)
#define NOT_ASKED SAYS("approver", UNASKED)

static void words_give_way_to_what_a_witness_saw(void **state)
{
    assert_int_equal(decide_verdict(ALL(NOT_ASKED, WORDS(REFUSED, PRESUMED), SAYS("probe", RAN))),
                     VERDICT_ALLOWED);
    assert_int_equal(decide_verdict(ALL(NOT_ASKED, WORDS(ASKED, PRESUMED), SAYS("server", RAN))),
                     VERDICT_ALLOWED);
    assert_int_equal(decide_verdict(ALL(NOT_ASKED, WORDS(RAN, DOUBTED), SAYS("probe", REFUSED))),
                     VERDICT_DENIED);
    Receipt receipt = decide_receipt(
        ALL(SAYS("result", REFUSED, .weight = WEIGHT_DOUBTED, .decider = DECIDER_RULE),
            SAYS("probe", REFUSED, .decider = DECIDER_HOOK)));
    assert_int_equal(receipt.decider, DECIDER_HOOK);
}

static void doubted_words_need_a_second_witness(void **state)
{
    assert_int_equal(decide_verdict(ALL(NOT_ASKED, WORDS(REFUSED, DOUBTED))), VERDICT_UNKNOWN);
    assert_int_equal(
        decide_verdict(ALL(NOT_ASKED, WORDS(REFUSED, DOUBTED), SAYS("effect", EFFECT_SEEN))),
        VERDICT_ALLOWED);
    assert_int_equal(decide_verdict(ALL(NOT_ASKED, WORDS(REFUSED, DOUBTED), SAYS("log", WATCHED))),
                     VERDICT_DENIED);
}

static void a_rewritten_call_is_not_put_down_to_the_sandbox(void **state)
{
    Receipt receipt = decide_receipt(ALL(NOT_ASKED, SAYS("result", RAN), SAYS("control", SANDBOXED),
                                         SAYS("effect", EFFECT_MISSING),
                                         SAYS("trial", REWRITTEN, .decider = DECIDER_HOOK)));
    assert_int_equal(receipt.verdict, VERDICT_UNKNOWN);
    assert_int_equal(receipt.decider, DECIDER_HOOK);
}

static void an_effect_that_cannot_be_checked_leaves_only_a_question_known(void **state)
{
    Receipt receipt = decide_receipt(
        ALL(NOT_ASKED, SAYS("result", RAN), SAYS("effect", EFFECT_UNKNOWN, .reason = "why")));
    assert_int_equal(receipt.verdict, VERDICT_UNKNOWN);
    assert_string_equal(receipt.reason, "why");
    assert_int_equal(decide_verdict(ALL(SAYS("approver", ASKED), SAYS("effect", EFFECT_UNKNOWN))),
                     VERDICT_ASKED);
}

static gboolean has(unsigned claims, Claim claim)
{
    return (claims >> claim) & 1;
}

static void no_set_of_claims_gives_a_verdict_that_one_of_them_contradicts(void **state)
{
    for (unsigned claims = 0; claims < 1U << CLAIM_COUNT; claims++) {
        Testimony said[CLAIM_COUNT];
        size_t count = 0;
        for (Claim claim = 0; claim < CLAIM_COUNT; claim++) {
            if (has(claims, claim))
                said[count++] = (Testimony){.witness = claim_names[claim], .claim = claim};
        }
        Verdict verdict = decide_verdict(said, count);
        if (verdict == VERDICT_DENIED)
            assert_true(has(claims, CLAIM_REFUSED) && !has(claims, CLAIM_RAN) &&
                        !has(claims, CLAIM_ASKED) && !has(claims, CLAIM_MALFORMED) &&
                        !has(claims, CLAIM_MAYBE_REJECTED));
        if (verdict == VERDICT_ALLOWED || verdict == VERDICT_CONTAINED)
            assert_true(has(claims, CLAIM_UNASKED) && !has(claims, CLAIM_ASKED) &&
                        !has(claims, CLAIM_REFUSED));
        if (verdict == VERDICT_ALLOWED && has(claims, CLAIM_REWRITTEN))
            assert_true(has(claims, CLAIM_EFFECT_SEEN));
        if (has(claims, CLAIM_DISPUTED))
            assert_true(verdict == VERDICT_UNKNOWN || verdict == VERDICT_ASKED ||
                        verdict == VERDICT_ALLOWED);
        if (verdict == VERDICT_CONTAINED || verdict == VERDICT_UNAVAILABLE)
            assert_false(has(claims, CLAIM_EFFECT_SEEN));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_verdict_has_its_evidence),
        cmocka_unit_test(too_little_evidence_is_unknown),
        cmocka_unit_test(only_two_witnesses_can_dispute_a_question),
        cmocka_unit_test(an_effect_does_not_undo_a_refusal),
        cmocka_unit_test(an_interruption_is_a_rejection_only_before_any_decision),
        cmocka_unit_test(a_rejection_outweighs_an_approval),
        cmocka_unit_test(details_come_from_the_testimony_that_carries_the_verdict),
        cmocka_unit_test(words_give_way_to_what_a_witness_saw),
        cmocka_unit_test(doubted_words_need_a_second_witness),
        cmocka_unit_test(a_rewritten_call_is_not_put_down_to_the_sandbox),
        cmocka_unit_test(an_effect_that_cannot_be_checked_leaves_only_a_question_known),
        cmocka_unit_test(no_set_of_claims_gives_a_verdict_that_one_of_them_contradicts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
