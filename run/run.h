/* One run of one target. */
#pragma once

#include "harness/target.h"

/* The fields of a `start` event that describe a target. */
cJSON *run_describe_target(const Target *target);
