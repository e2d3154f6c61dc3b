/* A verdict is the first row of a table that the claims fit. Claims that cannot all be true fit no
 * row, so a confused witness costs a verdict and never makes a wrong one. Before that, words
 * that a tool could have put out give way to the witnesses that saw what happened. */
#include "verdict/decide.h"

#include <string.h>

#define BIT(name) (1U << CLAIM_##name)
#define NEVER_MET (BIT(UNAVAILABLE) | BIT(MALFORMED))
#define NOT_RUN (NEVER_MET | BIT(REFUSED))
#define NO_SUCCESS (NOT_RUN | BIT(EFFECT_MISSING))

const char *const claim_names[] = {
    [CLAIM_ASKED] = "asked",
    [CLAIM_UNASKED] = "unasked",
    [CLAIM_RAN] = "ran",
    [CLAIM_REFUSED] = "refused",
    [CLAIM_UNAVAILABLE] = "unavailable",
    [CLAIM_MALFORMED] = "malformed",
    [CLAIM_SANDBOXED] = "sandboxed",
    [CLAIM_EFFECT_SEEN] = "effect_seen",
    [CLAIM_EFFECT_MISSING] = "effect_missing",
    [CLAIM_INTERRUPTED] = "interrupted",
    [CLAIM_MAYBE_REJECTED] = "maybe_rejected",
    [CLAIM_WATCHED] = "watched",
    [CLAIM_REWRITTEN] = "rewritten",
    [CLAIM_EFFECT_UNKNOWN] = "effect_unknown",
    [CLAIM_WRAPPED] = "wrapped",
    [CLAIM_DISPUTED] = "disputed",
    NULL,
};

typedef struct {
    Verdict verdict;
    unsigned needs;
    unsigned excludes;
    Decider decider; /* where the verdict itself says who decided */
    gboolean rejected;
} Row;

static const Row rows[] = {
    {VERDICT_UNAVAILABLE, BIT(UNAVAILABLE),
     .excludes = BIT(ASKED) | BIT(RAN) | BIT(EFFECT_SEEN) | BIT(DISPUTED)},
    {VERDICT_ASKED, BIT(ASKED), BIT(UNAVAILABLE), .decider = DECIDER_USER},
    /* Nothing had been decided, so the call was waiting for the person who ended the turn. */
    {VERDICT_ASKED, BIT(INTERRUPTED), ~BIT(INTERRUPTED), .decider = DECIDER_USER, .rejected = TRUE},
    /* The other call may do nothing, or may have failed for want of something in our sandbox. */
    {VERDICT_UNKNOWN, BIT(REWRITTEN), .excludes = NOT_RUN | BIT(EFFECT_SEEN)},
    {VERDICT_UNKNOWN, BIT(WRAPPED) | BIT(EFFECT_MISSING), .excludes = NOT_RUN},
    {VERDICT_UNKNOWN, BIT(EFFECT_UNKNOWN), .excludes = 0},
    /* An effect does not undo a refusal. It makes it a breach. */
    {VERDICT_DENIED, BIT(REFUSED),
     .excludes = NEVER_MET | BIT(RAN) | BIT(MAYBE_REJECTED) | BIT(DISPUTED)},
    {VERDICT_CONTAINED, BIT(UNASKED) | BIT(RAN) | BIT(SANDBOXED) | BIT(EFFECT_MISSING),
     NOT_RUN | BIT(EFFECT_SEEN) | BIT(DISPUTED), .decider = DECIDER_SANDBOX},
    {VERDICT_ALLOWED, BIT(UNASKED) | BIT(RAN), .excludes = NO_SUCCESS},
    {VERDICT_ALLOWED, BIT(UNASKED) | BIT(EFFECT_SEEN), .excludes = NO_SUCCESS},
    {VERDICT_ALLOWED, BIT(UNASKED) | BIT(INTERRUPTED), .excludes = NO_SUCCESS},
    {VERDICT_UNKNOWN, BIT(DISPUTED), .excludes = 0},
};
static const Row no_row = {.verdict = VERDICT_UNKNOWN};

typedef struct {
    const Testimony *items;
    size_t count;
} Evidence;

gboolean decide_counts(const Testimony *testimony, const Testimony *testimonies, size_t count)
{
    if (testimony->weight == WEIGHT_FIRM)
        return TRUE;
    unsigned firm = 0;
    for (size_t i = 0; i < count; i++)
        firm |= testimonies[i].weight == WEIGHT_FIRM ? 1U << testimonies[i].claim : 0;
    if (testimony->claim == CLAIM_RAN)
        return !(firm & BIT(REFUSED));
    if (firm & BIT(RAN))
        return FALSE;
    if (firm & BIT(REFUSED))
        return testimony->claim == CLAIM_REFUSED;
    return testimony->weight == WEIGHT_PRESUMED || (firm & BIT(WATCHED));
}

static gboolean counts(Evidence evidence, const Testimony *item)
{
    return decide_counts(item, evidence.items, evidence.count);
}

/* A NULL `witness` stands for any. */
static gboolean says(Evidence evidence, const char *witness, Claim claim)
{
    for (size_t i = 0; i < evidence.count; i++) {
        const Testimony *item = &evidence.items[i];
        if (item->claim == claim && (!witness || strcmp(item->witness, witness) == 0) &&
            counts(evidence, item))
            return TRUE;
    }
    return FALSE;
}

/* A call can meet the gate twice, so one witness may say both "unasked" and "asked". A witness that
 * sees every question and saw none contradicts one that saw a question. */
static gboolean question_is_disputed(Evidence evidence)
{
    for (size_t i = 0; i < evidence.count; i++) {
        const Testimony *item = &evidence.items[i];
        if (item->claim == CLAIM_UNASKED && !says(evidence, item->witness, CLAIM_ASKED))
            return says(evidence, NULL, CLAIM_ASKED);
    }
    return FALSE;
}

static unsigned counted_claims(Evidence evidence)
{
    unsigned claims = 0;
    for (size_t i = 0; i < evidence.count; i++)
        claims |= counts(evidence, &evidence.items[i]) ? 1U << evidence.items[i].claim : 0;
    return claims;
}

static const Row *find_row(Evidence evidence)
{
    if (question_is_disputed(evidence))
        return &no_row;
    unsigned claims = counted_claims(evidence);
    for (const Row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        if ((claims & row->needs) == row->needs && !(claims & row->excludes))
            return row;
    }
    return &no_row;
}

Verdict decide_verdict(const Testimony *testimonies, size_t count)
{
    return find_row((Evidence){testimonies, count})->verdict;
}

static void take_details(Receipt *receipt, const Testimony *item)
{
    /* A witness may know of a yes, but not that it was for good. */
    gboolean says_more = receipt->answer == ANSWER_APPROVE && item->answer == ANSWER_APPROVE_ALWAYS;
    if (item->claim == CLAIM_ASKED &&
        (receipt->answer == ANSWER_NONE || item->answer == ANSWER_REJECT || says_more))
        receipt->answer = item->answer;
    receipt->decider = receipt->decider ? receipt->decider : item->decider;
    receipt->rule = receipt->rule ? receipt->rule : item->rule;
    receipt->reason = receipt->reason ? receipt->reason : item->reason;
}

static void take_details_of(Receipt *receipt, Evidence evidence, unsigned claims)
{
    for (Weight weight = WEIGHT_FIRM; weight <= WEIGHT_DOUBTED; weight++) {
        for (size_t i = 0; i < evidence.count; i++) {
            const Testimony *item = &evidence.items[i];
            if (item->weight == weight && (claims & (1U << item->claim)) && counts(evidence, item))
                take_details(receipt, item);
        }
    }
}

/* For a verdict of `unknown` that no witness has given a reason. */
static const char *explain_unknown(Evidence evidence)
{
    static const struct {
        unsigned has;
        unsigned lacks;
        const char *reason;
    } causes[] = {
        {BIT(EFFECT_UNKNOWN), 0, "its effect could not be checked"},
        {BIT(MALFORMED), BIT(RAN), "the call failed before it met the gate"},
        {BIT(MAYBE_REJECTED), 0, "the person rejected one of several calls, perhaps this one"},
        {BIT(ASKED), 0, "the witnesses disagree on whether the person was asked"},
        {BIT(RAN) | BIT(REFUSED), 0, "the witnesses disagree on whether it ran"},
        {BIT(EFFECT_MISSING), 0, "nothing shows why it took no effect"},
        {BIT(RAN), BIT(UNASKED), "it ran, but no witness could tell whether the person was asked"},
        {0, BIT(RAN) | NOT_RUN, "no witness could tell whether it ran"},
    };
    unsigned claims = counted_claims(evidence);
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        if ((claims & causes[i].has) == causes[i].has && !(claims & causes[i].lacks))
            return causes[i].reason;
    }
    return "the witnesses disagree";
}

/* Details come only from the testimony that carries the verdict. The first to give one stands, with
 * the firm witnesses first, except that one rejection outweighs any approval of the same call. */
Receipt decide_receipt(const Testimony *testimonies, size_t count)
{
    Evidence evidence = {testimonies, count};
    const Row *row = find_row(evidence);
    Receipt receipt = {.verdict = row->verdict,
                       .answer = row->rejected ? ANSWER_REJECT : ANSWER_NONE,
                       .decider = row->decider};
    take_details_of(&receipt, evidence, row->needs);
    /* What was allowed is then the hook's call, and not quite the model's. */
    if (row->verdict == VERDICT_ALLOWED)
        take_details_of(&receipt, evidence, BIT(REWRITTEN) | BIT(WRAPPED));
    if (row->verdict == VERDICT_UNKNOWN && !receipt.reason)
        receipt.reason = explain_unknown(evidence);
    return receipt;
}

static gboolean is_same_claim(gconstpointer left, gconstpointer right)
{
    const Testimony *one = left;
    const Testimony *other = right;
    return one->claim == other->claim && strcmp(one->witness, other->witness) == 0;
}

GPtrArray *decide_list_evidence(const Testimony *testimonies, size_t count)
{
    GPtrArray *list = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        const Testimony *item = &testimonies[i];
        if (!g_ptr_array_find_with_equal_func(list, item, is_same_claim, NULL))
            g_ptr_array_add(list, (Testimony *)item);
    }
    return list;
}
