/* Runs jobs side by side, each in a process and a temporary folder of its own. The caller must have
 * no other threads and no other children. */
#pragma once

#include <glib.h>

typedef struct PoolOwner PoolOwner;
struct PoolOwner {
    /* A job that can start now, or NULL. */
    gpointer (*next)(PoolOwner *owner);
    /* In the job's process. */
    gboolean (*work)(PoolOwner *owner, gpointer job, const char *folder, GError **error);
    /* `failure` is NULL if `work` succeeded. Returning FALSE stops the pool. */
    gboolean (*finish)(PoolOwner *owner, gpointer job, const char *failure, GError **error);
    /* The job was stopped part of the way. */
    void (*abandon)(PoolOwner *owner, gpointer job);
};

/* Runs until nothing runs and `next` has no more, or until SIGINT, SIGTERM or SIGHUP, which fail
 * it. However it ends, no process or folder of a job is left. */
gboolean pool_run(PoolOwner *owner, guint width, GError **error);

/* For work that takes many pools: from now on, the first SIGINT or SIGTERM that comes between two
 * fails the next, and does not end the process. */
void pool_defer_interruption(void);
