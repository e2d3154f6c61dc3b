/* Gives a replay's home the rules, memory and skills that the recording's had. */
#pragma once

#include "replay/recording.h"
#include "run/testbed.h"

/* A file of the target's stays as it is. Only what the profile counts as memory is written, so a
 * trace cannot change a target's settings this way. */
void recorded_home_write(Testbed *testbed, const EventStart *start);

/* The paths, as a diff names them, of the home's memory and skills that the recording
 * changed or deleted and does not hold. */
GStrv recorded_home_list_stale(const Recording *recording);
