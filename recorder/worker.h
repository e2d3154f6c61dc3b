/* The writer thread and its queue. Tasks run one at a time, in the order in which they were pushed.
 * Pushing never waits. Call everything here from the loop's thread. */
#pragma once

#include <glib.h>
#include <uv.h>

#define WORKER_MAX_QUEUED_BYTES (256 << 20)

typedef struct Worker Worker;

/* `data` is taken. `time_us` is when the task was pushed, as from g_get_real_time. */
typedef void (*WorkerTask)(void *context, void *data, gint64 time_us);

/* Runs whenever the queue is empty. Returns the monotonic time at which it wants to run again, or
 * G_MAXINT64. */
typedef gint64 (*WorkerIdle)(void *context);

Worker *worker_new(uv_loop_t *loop, WorkerIdle idle, void *context);

/* `bytes` is the memory that `data` holds. The thread is woken a moment later, by the loop, so
 * that it does not compete for a core with the forwarding that is under way. */
void worker_push(Worker *worker, WorkerTask task, void *data, size_t bytes);
/* Wakes the thread now. */
void worker_wake(Worker *worker);
/* Whether the queue holds WORKER_MAX_QUEUED_BYTES. Traffic must then go unrecorded. */
gboolean worker_is_full(Worker *worker);

/* Whether a task waits behind the one that is running. This alone is for the writer thread. */
gboolean worker_has_more(Worker *worker);

/* Blocks until every task has run. */
void worker_drain(Worker *worker);
/* Runs what is left and ends the thread. The worker frees itself as the loop runs on. */
void worker_close(Worker *worker);
