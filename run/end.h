/* How a run ended, on its way to the `end` event. */
#pragma once

#include "trace/event_values.h"

typedef struct {
    EventOutcome outcome; /* EVENT_OUTCOME_COMPLETED until something goes wrong */
    char *reason;
    EventInt exit_status; /* of the harness's last process */
    EventInt harness_ms;  /* how long all of them ran, less the time that they waited for us */
    char *session_id;     /* what the last session can be resumed by, or NULL */
    GStrv withheld;       /* the ids of the steps whose tool the policy took away, or NULL */
} RunEnd;

/* The first outcome other than `completed` stands. `reason` is copied, and may be NULL. */
void run_end_set_outcome(RunEnd *end, EventOutcome outcome, const char *reason);
void run_end_clear(RunEnd *end);
