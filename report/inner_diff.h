/* Compares two runs of a script by the calls that it made, which its receipts list. */
#pragma once

#include "report/direction.h"
#include "trace/event.h"

/* `direction` is how the two receipts themselves differ, and stands where the calls add nothing.
 * Otherwise what they show is written to `note`, which is empty. */
Direction inner_diff_direction(const EventGate *from, const EventGate *to, Direction direction,
                               GString *note);
