/* Writes the text files of a run, where the profile, the target and the scenario may each have one
 * at the same path. JSON objects are joined, and a broken file is never repaired by that. */
#pragma once

#include "sandbox/rootfs.h"

typedef enum {
    FILE_FROM_PROFILE,  /* laid over what is there; other text is appended */
    FILE_FROM_TARGET,   /* the same, but other text replaces what is there */
    FILE_FROM_SCENARIO, /* as the profile's, but it is an error if a setting cannot be added */
} FileOrigin;

typedef struct {
    const char *path;
    const char *text;
    FileOrigin origin;
    gboolean executable; /* as any text that starts with #! is */
} SharedFile;

gboolean shared_file_put(Rootfs *rootfs, const SharedFile *file, GError **error);

/* Takes `keys`, which are paths with dots, out of a settings file, if it is there and can be read.
 */
gboolean shared_file_remove_keys(Rootfs *rootfs, const char *path, const char *const *keys,
                                 GError **error);
