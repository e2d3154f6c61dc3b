/* Runs a command as usual, and records it. */
#pragma once

#include "profile/profile.h"
#include "recorder/proxy.h"
#include "recorder/record/routing.h"

typedef struct {
    char *const *argv;
    Profile *profile; /* NULL for an unknown harness; it is set to the version that is found */
    RoutingSpec routing;
    const char *path;                  /* of the trace; NULL if and only if `routing` is offline */
    gboolean provisional;              /* the caller will move the trace, and say where it is */
    StandIn *stand_in;                 /* on the default loop; may be NULL */
    EventFork fork;                    /* for the `start` event */
    void (*tell)(const char *message); /* for the user; may be called from the writer thread */
} RecordSpec;

typedef struct {
    int status;              /* the command's; -1 if the recording could not begin */
    gboolean started;        /* if not, the status is -1, or a shell's for such a command */
    gboolean interrupted;    /* a signal ended the command, or told it to end */
    gboolean server_unheard; /* nothing was recorded of one of the routing's `servers` */
} RecordEnd;

/* Fails only before the command has been started. */
RecordEnd record_run(const RecordSpec *spec, GError **error);
