/* Runs a command as usual, and records it. */
#pragma once

#include "profile/profile.h"

typedef struct {
    char *const *argv;
    Profile *profile;     /* NULL for an unknown harness; it is set to the version that is found */
    const char *upstream; /* NULL for the user's own endpoint */
    const char *path;     /* of the trace */
    void (*tell)(const char *message); /* for the user; may be called from the writer thread */
} RecordSpec;

/* Returns the command's exit status. Fails, with -1, only before the command has been started. */
int record_run(const RecordSpec *spec, GError **error);
