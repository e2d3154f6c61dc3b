/* The processes of a harness among those that a recorded command has started, as /proc shows them.
 */
#pragma once

#include <sys/resource.h>

#include "profile/profile.h"

typedef struct {
    char *id;   /* its process id and when it started, which no other has */
    GStrv argv; /* NULL if it has written over its command line */
    GStrv env;
    char *folder; /* where it works */
    gboolean piped_input;
    gboolean piped_output;
} HarnessProcess;

void harness_process_free(HarnessProcess *process);

/* Of HarnessProcess: those with the `mark` of leftovers_new_mark, but not one that another of them
 * has started, as a launcher or a tool call does. */
GPtrArray *processes_find(const Profile *profile, rlim_t mark);
