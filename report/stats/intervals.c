#include "report/stats/intervals.h"

GArray *intervals_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Interval));
}

void intervals_add(GArray *set, Interval interval)
{
    if (interval.from_us < interval.to_us)
        g_array_append_val(set, interval);
}

static int compare_starts(gconstpointer left, gconstpointer right)
{
    gint64 first = ((const Interval *)left)->from_us;
    gint64 second = ((const Interval *)right)->from_us;
    return (first > second) - (first < second);
}

void intervals_join(GArray *set)
{
    g_array_sort(set, compare_starts);
    guint kept = 0;
    for (guint i = 0; i < set->len; i++) {
        Interval next = g_array_index(set, Interval, i);
        Interval *last = kept ? &g_array_index(set, Interval, kept - 1) : NULL;
        if (last && next.from_us <= last->to_us)
            last->to_us = MAX(last->to_us, next.to_us);
        else
            g_array_index(set, Interval, kept++) = next;
    }
    g_array_set_size(set, kept);
}

gint64 intervals_measure(GArray *set, const GArray *without)
{
    intervals_join(set);
    gint64 total_us = 0;
    guint first = 0;
    for (guint i = 0; i < set->len; i++) {
        Interval own = g_array_index(set, Interval, i);
        total_us += own.to_us - own.from_us;
        for (guint j = first; j < without->len; j++) {
            Interval other = g_array_index(without, Interval, j);
            if (other.from_us >= own.to_us)
                break;
            if (other.to_us <= own.from_us)
                first = j + 1;
            else
                total_us -= MIN(own.to_us, other.to_us) - MAX(own.from_us, other.from_us);
        }
    }
    return total_us;
}
