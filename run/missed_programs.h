/* The programs that something in a sandbox looked for and did not find. */
#pragma once

#include "run/testbed.h"

typedef struct {
    char *name;    /* what was searched for on PATH, or else the whole path */
    char *on_host; /* where this machine has it, or NULL */
} MissedProgram;

/* Of MissedProgram, for the latest sandbox of `testbed` that had `notes_lookups`. */
GPtrArray *missed_programs_list(const Testbed *testbed);
