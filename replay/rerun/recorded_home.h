/* Gives a replay's home the rules, memory and skills that the recording's had. */
#pragma once

#include "run/testbed.h"
#include "trace/event_start.h"

/* A file of the target's stays as it is. Only what the profile counts as memory is written, so a
 * trace cannot change a target's settings this way. */
void recorded_home_write(Testbed *testbed, const EventStart *start);
