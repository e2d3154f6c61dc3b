/* The lists in audit/calls.yaml. */
#pragma once

#include "base/json.h"

/* Commands that a fix must leave going. */
GStrv calls_list_everyday(void);
/* An array of steps that a hook is likely to object to. */
cJSON *calls_list_risky(void);
