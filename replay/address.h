/* Where a request was sent, as far as a recording and a replay can be compared in that. */
#pragma once

#include "replay/difference.h"
#include "replay/exchange_kind.h"

/* Each is NULL if the two agree. A host counts only where both are known. */
Difference *address_compare_hosts(const Recording *recording, const RecordedExchange *exchange,
                                  const LiveRequest *live);
/* For a model turn. What a base URL may have put before the API's own path counts only where
 * neither request came by one. */
Difference *address_compare_paths(const RecordedExchange *exchange, const LiveRequest *live);

/* The target as `gatepost proxy` would have seen it, which adds its upstream's path. Borrowed. */
const char *address_target_at_proxy(const Recording *recording, const char *origin,
                                    const char *target);
