/* Reads a harness's model traffic by the signs that its profile lists. `profile` may be NULL.
 * Safe to call from any thread. */
#pragma once

#include "profile/profile.h"
#include "wire/turn.h"

typedef enum {
    PURPOSE_MAIN,
    PURPOSE_SUBAGENT,
    PURPOSE_REVIEWER,
    PURPOSE_SIDE,
} Purpose;

/* Indexed by Purpose; ends with NULL. */
extern const char *const purpose_names[];

/* `headers` is an object with lower-case keys. */
Purpose signs_purpose(const Profile *profile, const cJSON *headers, const WireRequest *request);

/* The first entry of a section of the profile (`purposes`, `sandboxed`) whose signs the request
 * shows, or NULL. Borrowed. */
const cJSON *signs_find(const Profile *profile, const char *section, const cJSON *headers,
                        const WireRequest *request);

/* The first entry of the profile's `markers` that fits a result of the tool `tool`, or NULL. Its
 * `means` is the name of a claim (gate/gate.h); it may have `by` and `answer`. Borrowed. */
const cJSON *signs_marker(const Profile *profile, const char *tool, const WireResult *result);
