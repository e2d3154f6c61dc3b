/* The `start` event of a run on a target. */
#pragma once

#include "harness/target.h"
#include "trace/event.h"

/* An event, for the caller to free, with `own` and all that describes the target. That need not be
 * installed. */
Event *run_start_event(const Target *target, const EventStart *own);
