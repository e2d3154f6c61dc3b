/* A `launch` event says how the harness really started. One that comes before the first tool call
 * is where the run starts from, in place of what `start` says. */
#pragma once

#include "trace/event_start.h"

/* Has `start` say what `launch` does. It borrows from `launch` from then on. */
void event_launch_apply(EventStart *start, const EventStart *launch);
