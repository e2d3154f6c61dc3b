/* An event's writer chooses whether an empty member is null or absent. A few sources of events
 * choose otherwise. */
#pragma once

#include "trace/event.h"

/* As event_copy, but of the empty members exactly those that `keys` names are null. `keys` ends
 * with NULL, and may be NULL. */
Event *null_keys_copy(const Event *event, const char *const *keys);
