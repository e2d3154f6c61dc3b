/* Tells which harness a request comes from, by the `identify` signs of the built-in profiles. */
#pragma once

#include "profile/profile.h"
#include "wire/turn.h"

/* The profile for its newest version, which lasts as long as the process, or NULL. `headers` has
 * lower-case keys. Safe to call from any thread. */
const Profile *identify_harness(const cJSON *headers, const WireRequest *request);
/* The same, where the harness's name is known. `name` may be NULL. */
const Profile *identify_by_name(const char *name);

/* Of Profile: those that it chooses from, which the first call loads. Borrowed. */
const GPtrArray *identify_profiles(void);
