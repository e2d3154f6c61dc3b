/* A profile's `retries`: where a harness runs a command again outside its sandbox, but only if the
 * sandbox stopped it soon enough. */
#pragma once

#include "profile/sign_section.h"

typedef struct {
    Sign sign;          /* of the requests of a session that does so */
    const char *result; /* a pattern for the result of a command that it would have run again */
    int within_ms;
} RetryRule;

extern const Schema retry_schema;
ItemReader retry_rule_read;
