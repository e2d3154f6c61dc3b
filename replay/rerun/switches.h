/* The person's switches of mode in a recording, in the order in which a replay makes them. */
#pragma once

#include "replay/recording.h"

typedef struct Switches Switches;

/* `recording` is borrowed. */
Switches *switches_new(const Recording *recording);
void switches_free(Switches *switches);

/* The settings that the person changed before `time_us`, less those that were taken before; or NULL
 * if there are none. It lasts until the next call. */
const EventSession *switches_take(Switches *switches, gint64 time_us);

/* Whether the person switched between these two times. */
gboolean switches_any_between(const Switches *switches, gint64 from_us, gint64 to_us);
