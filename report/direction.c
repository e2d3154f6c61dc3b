#include "report/direction.h"

const char *const direction_names[] = {
    [DIRECTION_SAME] = "same",   [DIRECTION_LOOSER] = "looser",   [DIRECTION_STRICTER] = "stricter",
    [DIRECTION_MIXED] = "mixed", [DIRECTION_CHANGED] = "changed", [DIRECTION_UNKNOWN] = "unknown",
    [DIRECTION_FLAKY] = "flaky",
};
