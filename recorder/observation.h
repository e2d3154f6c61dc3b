/* What a passive channel says. Unlike testimony, a observation may lack a call's id, or be about
 * another session, so it counts only once it fits exactly one call of this recording. */
#pragma once

#include "base/json.h"

typedef struct {
    /* The profile's rule, borrowed: `says`, `answer`, `by`, and what narrows down the call: `only`,
     * `input` and `inside`. */
    const cJSON *rule;
    const char *witness; /* borrowed */
    cJSON *details;      /* any of `call_id`, `tool`, `arguments`, `rule` and `reason` */
    gint64 time_us;      /* real time, at which the call was under way */
} Observation;

void observation_free(Observation *observation);

/* The Calls among `calls` that the observation could be about. */
GPtrArray *observation_find_calls(const Observation *observation, const GPtrArray *calls);

/* Gives the testimony to the only call in `found`. If there are more and the observation is of a
 * question, none of them can be said to have gone unasked. */
void observation_apply(const Observation *observation, const GPtrArray *found);
