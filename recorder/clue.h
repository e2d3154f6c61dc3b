/* What a passive channel says. Unlike testimony, a clue may lack a call's id, or be about another
 * session, so it counts only once it fits exactly one call of this recording. */
#pragma once

#include "base/json.h"

typedef struct {
    /* The profile's rule, borrowed: `says`, `answer`, `by`, and what narrows down the call: `only`,
     * `input` and `inside`. */
    const cJSON *rule;
    const char *witness; /* borrowed */
    cJSON *details;      /* any of `call_id`, `tool`, `arguments`, `rule` and `reason` */
    gint64 time_us;      /* real time, at which the call was under way */
} Clue;

void clue_free(Clue *clue);

/* The Calls among `calls` that the clue could be about. */
GPtrArray *clue_find_calls(const Clue *clue, const GPtrArray *calls);

/* Gives the testimony to the only call in `found`. If there are more and the clue is of a question,
 * none of them can be said to have gone unasked. */
void clue_apply(const Clue *clue, const GPtrArray *found);
