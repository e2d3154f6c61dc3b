#include "trace/event_launch.h"

void event_launch_apply(EventStart *start, const EventStart *launch)
{
    EventStart joined = *launch;
    /* A wrapper's arguments are the best guess at those that it passed on. */
    joined.command = launch->command ? launch->command : start->command;
    joined.fork = start->fork;
    joined.previous = start->previous;
    joined.gap = start->gap;
    *start = joined;
}
