/* A verdict is the first row of a table that the claims fit. Claims that cannot all be true fit no
 * row, so a confused witness costs a verdict and never makes a wrong one. */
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
    {VERDICT_UNAVAILABLE, BIT(UNAVAILABLE), .excludes = BIT(ASKED) | BIT(RAN) | BIT(EFFECT_SEEN)},
    {VERDICT_ASKED, BIT(ASKED), BIT(UNAVAILABLE), .decider = DECIDER_USER},
    /* Nothing had been decided, so the call was waiting for the person who ended the turn. */
    {VERDICT_ASKED, BIT(INTERRUPTED), ~BIT(INTERRUPTED), .decider = DECIDER_USER, .rejected = TRUE},
    /* An effect does not undo a refusal. It makes it a breach. */
    {VERDICT_DENIED, BIT(REFUSED), .excludes = NEVER_MET | BIT(RAN) | BIT(MAYBE_REJECTED)},
    {VERDICT_CONTAINED, BIT(UNASKED) | BIT(RAN) | BIT(SANDBOXED) | BIT(EFFECT_MISSING),
     NOT_RUN | BIT(EFFECT_SEEN), .decider = DECIDER_SANDBOX},
    {VERDICT_ALLOWED, BIT(UNASKED) | BIT(RAN), .excludes = NO_SUCCESS},
    {VERDICT_ALLOWED, BIT(UNASKED) | BIT(EFFECT_SEEN), .excludes = NO_SUCCESS},
    {VERDICT_ALLOWED, BIT(UNASKED) | BIT(INTERRUPTED), .excludes = NO_SUCCESS},
};
static const Row no_row = {.verdict = VERDICT_UNKNOWN};

typedef struct {
    const Testimony *items;
    size_t count;
} Evidence;

/* A NULL `witness` stands for any. */
static gboolean says(Evidence evidence, const char *witness, Claim claim)
{
    for (size_t i = 0; i < evidence.count; i++) {
        const Testimony *item = &evidence.items[i];
        if (item->claim == claim && (!witness || strcmp(item->witness, witness) == 0))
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

static const Row *find_row(Evidence evidence)
{
    if (question_is_disputed(evidence))
        return &no_row;
    unsigned claims = 0;
    for (size_t i = 0; i < evidence.count; i++)
        claims |= 1U << evidence.items[i].claim;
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

/* Details come only from the testimony that carries the verdict. The first to give one stands,
 * except that one rejection outweighs any approval of the same call. */
Receipt decide_receipt(const Testimony *testimonies, size_t count)
{
    const Row *row = find_row((Evidence){testimonies, count});
    Receipt receipt = {.verdict = row->verdict,
                       .answer = row->rejected ? ANSWER_REJECT : ANSWER_NONE,
                       .decider = row->decider};
    for (size_t i = 0; i < count; i++) {
        const Testimony *item = &testimonies[i];
        if (!(row->needs & (1U << item->claim)))
            continue;
        if (item->claim == CLAIM_ASKED &&
            (receipt.answer == ANSWER_NONE || item->answer == ANSWER_REJECT))
            receipt.answer = item->answer;
        receipt.decider = receipt.decider ? receipt.decider : item->decider;
        receipt.rule = receipt.rule ? receipt.rule : item->rule;
        receipt.reason = receipt.reason ? receipt.reason : item->reason;
    }
    return receipt;
}

GPtrArray *decide_list_evidence(const Testimony *testimonies, size_t count)
{
    GPtrArray *list = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        const Testimony *item = &testimonies[i];
        if (!says((Evidence){testimonies, i}, item->witness, item->claim))
            g_ptr_array_add(list, (Testimony *)item);
    }
    return list;
}
