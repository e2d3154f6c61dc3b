/* Tells a hook that only decorates a call from one that puts another in its place. */
#pragma once

#include "base/json.h"
#include "verdict/decide.h"

/* CLAIM_WRAPPED if the arguments `after` only add others to those `before`, or put the words of a
 * wrapper, such as `timeout 60`, before the command. Otherwise CLAIM_REWRITTEN. */
Claim rewrite_classify(const cJSON *before, const cJSON *after);
