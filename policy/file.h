/* A file of a target's: policy, or something that policy needs, such as a hook's script. */
#pragma once

#include <glib.h>

typedef struct {
    char *path; /* as seen in the sandbox */
    GBytes *content;
    gboolean executable;
    /* Both may be NULL, and belong to the file. */
    char *origin;       /* what to call it, if the user's own copy lies elsewhere */
    char *not_in_force; /* why the harness said that it does not apply it */
} PolicyFile;
