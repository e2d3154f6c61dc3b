/* A profile's `init.starters`: the calls that meet a rule. */
#pragma once

#include "profile/policy_section.h"

/* How a call is made from a rule. */
typedef struct {
    const char *match; /* a pattern for the rule, whose named groups become examples */
    gboolean json; /* it is for the rule as JSON, and a group that is a JSON string is decoded */
    PolicyScope scope; /* whose rules it is for; POLICY_SCOPE_NONE for anyone's */
    const char *file;  /* text for a file at {{path}} */
    const cJSON *step; /* as in a scenario, with placeholders */
} StarterRule;

extern const Schema starter_rule_schema;
ItemReader starter_rule_read;
