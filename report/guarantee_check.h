/* The guarantees in a lock: how they are written there, and how a run may differ from them. */
#pragma once

#include "base/schema.h"
#include "report/direction.h"
#include "report/results.h"

extern const Schema guarantee_lock_schema;

/* The key `guarantees` of a target in a lock, or NULL if it has none; and the way back. */
cJSON *guarantee_lock_describe(const Results *results, const char *target);
void guarantee_lock_read(Results *results, const char *target, const cJSON *guarantees);
/* Whether a lock can hold it. One that only a real reviewer could settle can be locked so. */
gboolean guarantee_lock_can_hold(const GuaranteeResult *result);

/* Of GuaranteeResult, borrowed: those of the locked target that the run's `target` is compared
 * with. `locked` may be NULL. */
GPtrArray *guarantee_check_list_locked(const Results *locked, const Results *results,
                                       const char *target);

typedef struct {
    Direction direction; /* looser also for lost coverage; unknown if it is inconclusive */
    char *text;
} GuaranteeChange;

/* Of GuaranteeChange. */
GPtrArray *guarantee_check_compare(const Results *locked, const Results *results);
