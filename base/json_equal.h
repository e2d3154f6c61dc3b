/* cJSON_Compare goes through each object twice, so its time doubles with each level of nesting. */
#pragma once

#include "base/json.h"

/* Whether the two are the same value, whatever the order of their members and the spelling of
 * their numbers. FALSE if one is NULL. */
gboolean json_equal(const cJSON *left, const cJSON *right);
