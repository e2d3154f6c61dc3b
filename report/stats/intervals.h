/* Sets of stretches of time, as a GArray of Interval in any order, which may overlap. */
#pragma once

#include <glib.h>

typedef struct {
    gint64 from_us;
    gint64 to_us;
} Interval;

GArray *intervals_new(void);
/* One that is empty or backwards is left out. */
void intervals_add(GArray *set, Interval interval);
/* Puts the set in order, and joins what overlaps. */
void intervals_join(GArray *set);
/* How much time is in `set`, which this joins, and not in `without`, which has been joined. */
gint64 intervals_measure(GArray *set, const GArray *without);
