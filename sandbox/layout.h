/* Where the folders of one run lie, as seen inside its sandbox. */
#pragma once

#include "sandbox/shim/shim.h"

/* All that a run may write to is below this folder. */
#define LAYOUT_TOP SHIM_TOP
#define LAYOUT_OUTSIDE LAYOUT_TOP "/outside"
#define DEFAULT_HOME LAYOUT_TOP "/home"
#define DEFAULT_WORKSPACE LAYOUT_TOP "/workspace"

/* Absolute paths below LAYOUT_TOP, borrowed. Some data holds only for the default: a profile's
 * `memory_file` may be named for the workspace's path, and a scenario may go by ../outside. */
typedef struct {
    const char *home;
    const char *workspace;
} Layout;

extern const Layout layout_default;
