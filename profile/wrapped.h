/* Finds the calls inside the script that a profile's wrapper takes. The script is never run, so
 * an argument can be read only if it is written out there (wrapped_value.h). */
#pragma once

#include "base/json.h"

typedef struct {
    char *name;
    cJSON *arguments; /* NULL if they cannot be read */
} WrappedCall;

/* A list of WrappedCall, in the order in which they are written. `form` is the wrapper's `input`.
 */
GPtrArray *wrapped_calls(const char *form, const char *script);
