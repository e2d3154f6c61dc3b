/* Where a tap's events go: to the enclosing recording while there is one, else to a trace of the
 * tap's own. That trace begins with the first event, because clients start a server just to probe
 * it, and because an agent names itself only after it has started. No failure stops the tap. */
#pragma once

#include "recorder/tap/sink.h"

typedef struct Outlet Outlet;

/* All is borrowed until outlet_close. */
typedef struct {
    const char *join_url; /* may be NULL */
    const char *path;     /* NULL for a new file in the store */
    const char *label;    /* for that file's name */
    const cJSON *start;   /* read when the trace begins */
    const Profile *profile;
    void (*tell)(const char *message); /* for the user */
} OutletOptions;

Outlet *outlet_new(const OutletOptions *options);
TapSink *outlet_sink(Outlet *outlet);

/* Writes the receipts that are due. */
void outlet_tick(Outlet *outlet);

/* Ends the trace, if there is one, and frees the outlet. */
void outlet_close(Outlet *outlet, int exit_status);
