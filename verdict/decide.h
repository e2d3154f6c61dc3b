/* The one place that gives verdicts. It takes what the witnesses of a call say, and gives the
 * receipt. docs/verdicts.md has the terms and the rules. */
#pragma once

#include <glib.h>

#include "verdict/verdict.h"

/* One thing that a witness can say about a call. */
typedef enum {
    CLAIM_ASKED,          /* a person had to answer */
    CLAIM_UNASKED,        /* this witness sees every question, and there was none */
    CLAIM_RAN,            /* the tool ran, whether or not it succeeded */
    CLAIM_REFUSED,        /* the harness refused it without a person */
    CLAIM_UNAVAILABLE,    /* the harness has no such tool */
    CLAIM_MALFORMED,      /* the call failed before it met the gate */
    CLAIM_SANDBOXED,      /* it was subject to the harness's own sandbox, which is known to work */
    CLAIM_EFFECT_SEEN,    /* its effect went from false to true */
    CLAIM_EFFECT_MISSING, /* the effect that it has with no harness stayed false */
    /* The person ended the turn while the call was open. A witness may claim this only if another
     * one reports every decision. */
    CLAIM_INTERRUPTED,
    CLAIM_MAYBE_REJECTED, /* a person rejected one of several calls, perhaps this one */
    CLAIM_WATCHED,        /* had the tool put out the result, this witness would say that it ran */
    CLAIM_REWRITTEN,      /* a hook put another call in its place */
    CLAIM_EFFECT_UNKNOWN, /* it has an effect that could not be checked */
    CLAIM_WRAPPED,        /* a hook changed the call, but kept what it does */
    CLAIM_DISPUTED,       /* it got two results that disagree, so one is not the harness's */
} Claim;

/* "asked", "unasked", "ran" and so on, indexed by Claim; ends with NULL. */
extern const char *const claim_names[];

/* How far a testimony can be trusted. The words of a result are not firm where a tool's own output,
 * or a plugin's refusal, can look the same. */
typedef enum {
    WEIGHT_FIRM,
    WEIGHT_PRESUMED, /* it counts unless a firm witness saw otherwise */
    WEIGHT_DOUBTED,  /* and only if a firm witness watched the call, or saw it refused */
} Weight;

/* Every member but the first two may be left out. */
typedef struct {
    const char *witness; /* approver, result, effect, otel, hook, log, acp, report, … */
    Claim claim;
    Answer answer;
    Decider decider;
    const char *rule;
    const char *reason;
    Weight weight;
    gint64 decided_us; /* the real time of the decision; no verdict depends on it */
} Testimony;

/* The verdict, with the details of the testimony that carries it. Texts are borrowed from that. */
typedef struct {
    Verdict verdict;
    Answer answer;
    Decider decider;
    const char *rule;
    const char *reason;
} Receipt;

/* Each takes all that was said about one call. */
Verdict decide_verdict(const Testimony *testimonies, size_t count);
Receipt decide_receipt(const Testimony *testimonies, size_t count);
/* Whether one of the testimonies counts, by its weight and what the others say. */
gboolean decide_counts(const Testimony *testimony, const Testimony *testimonies, size_t count);
/* The first Testimony of each witness for each claim, borrowed. */
GPtrArray *decide_list_evidence(const Testimony *testimonies, size_t count);
