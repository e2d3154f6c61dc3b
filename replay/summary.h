/* What became of the requests to a replay server, and of the trace's replies. */
#pragma once

#include "replay/matcher.h"

typedef struct {
    guint served;
    guint repeated;   /* of those served */
    guint improvised; /* side calls that the trace lacks, which got a made-up reply */
    guint unmatched;
    guint unservable;      /* requests whose recorded reply has a flaw, or may be lost */
    guint live;            /* those that a fork passed on */
    guint missed;          /* of the unused, those that a strict replay or a fork had to serve */
    const char *missed_by; /* the option that asks for those */
    gboolean in_part;      /* it is strict, and the trace is not whole */
    /* A reply that it had for a server which was asked for nothing; or NULL. */
    const RecordedExchange *unheard;
    GPtrArray *differences; /* of Difference: the first of the unmatched */
    GPtrArray *redacted;    /* of Redaction: in the replies that were served */
    GPtrArray *unused;      /* of UnusedReply; in a fork, only up to its point */
} ReplaySummary;

gboolean replay_summary_has_mismatch(const ReplaySummary *summary);

/* A line for each unused reply that is not of an optional kind, and one of totals, without a final
 * newline. Safe for a terminal. */
char *replay_summary_describe(const ReplaySummary *summary);
/* What `replay --listen --json` prints at the end. */
cJSON *replay_summary_to_json(const ReplaySummary *summary);
