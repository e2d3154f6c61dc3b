/* A file of a target's: policy, or something that policy needs, such as a hook's script. */
#pragma once

#include <glib.h>

typedef struct {
    char *path; /* as seen in the sandbox */
    GBytes *content;
    gboolean executable;
} PolicyFile;
