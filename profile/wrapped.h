/* Finds the calls inside the script that a profile's wrapper takes. The script is never run, so
 * only calls whose argument is written out as a literal can be read. */
#pragma once

#include "base/json.h"

typedef struct {
    char *name;
    cJSON *arguments;
} WrappedCall;

/* A list of WrappedCall, or NULL if there is no call or one cannot be read. `form` is the
 * wrapper's `input`. */
GPtrArray *wrapped_calls(const char *form, const char *script);
