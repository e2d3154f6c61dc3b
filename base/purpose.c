#include "base/purpose.h"

#include <stddef.h>

const char *const purpose_names[] = {
    [PURPOSE_NONE] = "",
    [PURPOSE_MAIN] = "main",
    [PURPOSE_SUBAGENT] = "subagent",
    [PURPOSE_REVIEWER] = "reviewer",
    [PURPOSE_SIDE] = "side",
    NULL,
};
