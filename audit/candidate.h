/* Allow rules that might save the questions about some calls. Only the words of the calls are read
 * here; what a rule really saves, and what it opens, suggest.h finds by runs. */
#pragma once

#include "evals/check.h"

/* A call that is asked about, or one of the commands that it is made of. */
typedef struct {
    const Check *check;
    char *text;
} CallPart;

/* Of CallPart: those of each call that the list's target asks about. */
GPtrArray *call_parts_list(const CheckList *list);
/* Whether the call has no other part. */
gboolean call_part_is_whole(const CallPart *part);

typedef struct {
    Action action;     /* shell, read, edit (which stands for write too), fetch or mcp */
    char *subject;     /* the first words of commands, a path or glob, a host, or SERVER/TOOL */
    gboolean is_exact; /* it is a command that may have no more words */
    GPtrArray *parts;  /* of CallPart, borrowed: those that it is meant for */
    guint count;       /* how often their calls were made */
} Candidate;

void candidate_free(Candidate *candidate);
/* The `action` of the candidate that would cover a call with this one. */
Action candidate_action_for(Action action);

/* Of Candidate, the most frequent first: for each kind of part that came more than once, the
 * narrowest rule that covers them all. */
GPtrArray *candidates_propose(const GPtrArray *parts, const AuditSection *profile);
/* The same for the exact commands of one that proved too wide. */
GPtrArray *candidates_narrow(const Candidate *wide, const AuditSection *profile);

/* Its rule, as from new_rule_fill. */
const cJSON *candidate_make_rule(const Candidate *candidate, const AuditSection *profile,
                                 Arena *arena);
