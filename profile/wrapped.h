/* Finds the calls inside the script that a profile's wrapper takes. The script is never run, so
 * only calls whose argument is written out as a literal can be read. */
#pragma once

#include "base/json.h"

/* An array of objects with `name` and `arguments`, or NULL if there is no call or one cannot be
 * read. `form` is the wrapper's `input`. */
cJSON *wrapped_calls(const char *form, const char *script);
