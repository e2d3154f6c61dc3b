/* The processes in the one sandbox that this process has running, as /proc shows them. */
#pragma once

#include <glib.h>

/* How long a step's processes are waited for, once the step itself has ended. */
#define PROCESSES_MAX_WAIT_S 5

/* The ids of the sandbox's program and of each process that has outlived its parent, as a set. */
GHashTable *processes_list_detached(void);
/* Whether there is one that `earlier`, such a set, lacks. */
gboolean processes_have_detached(GHashTable *earlier);

/* Whether any of them is working, or would be if it got a processor. */
gboolean processes_are_busy(void);
