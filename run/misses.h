/* What a hook or a plugin looked for in a sandbox, and did not find. */
#pragma once

#include "run/testbed.h"

typedef struct {
    char *name;          /* what was searched for on PATH, or else the whole path */
    char *on_host;       /* where this machine has it, or NULL */
    gboolean is_program; /* else it may be any file or folder */
} Miss;

/* Of Miss, for the latest sandbox of `testbed` that had `notes_lookups`. */
GPtrArray *misses_list(const Testbed *testbed);

/* Says what it is and how to supply it, to follow "it may need". */
char *miss_describe(const Miss *miss);
