/* What a passive channel says. Unlike testimony, an observation may lack a call's id, or be about
 * another session, so it counts only once it fits exactly one call of this recording. */
#pragma once

#include "profile/record_section.h"
#include "recorder/tracked_call.h"

typedef struct {
    const ChannelRule *channel_rule; /* borrowed: the rule that the channel's record fits */
    const char *witness;             /* borrowed */
    gint64 time_us;                  /* real time, at which the call was under way */
    gint64 decided_us;               /* real time, or 0 if the record does not tell it */
    gboolean is_unattended;          /* the harness has nobody to ask */
    /* What the record holds. Each is owned, and may be NULL. */
    char *call_id;
    char *tool;
    cJSON *arguments;
    char *policy_rule; /* the harness's rule that decided */
    char *reason;
    char *result;
    char *thread;
} Observation;

/* What a channel's record says, by the first of its rules that fits; NULL if it says nothing.
 * `values` is as for settings_match. */
Observation *observation_read(const RecordChannel *channel, const cJSON *values,
                              const cJSON *record, gint64 arrived_us);
void observation_free(Observation *observation);

/* The TrackedCalls among `calls` that the observation could be about. */
GPtrArray *observation_find_calls(const Observation *observation, const GPtrArray *calls);

/* Gives the testimony to the only call in `found`. If there are more and the observation is of a
 * question, none of them can be said to have gone unasked. Where nobody can be asked, that
 * one went unasked holds for all that are like it. */
void observation_apply(const Observation *observation, const GPtrArray *found);
