#include "recorder/worker.h"

#include <sched.h>

#define WAKE_DELAY_MS 2

typedef struct {
    WorkerTask run;
    void *data;
    size_t bytes;
    gint64 time_us;
} Job;

struct Worker {
    uv_timer_t timer;
    GThread *thread;
    WorkerIdle idle;
    void *context;
    GMutex lock; /* guards what follows */
    GCond woken;
    GCond drained;
    GQueue jobs; /* a job stays at the head while it runs */
    size_t bytes;
    gboolean closing;
};

static void run_jobs(Worker *worker)
{
    for (Job *job; (job = g_queue_peek_head(&worker->jobs));) {
        g_mutex_unlock(&worker->lock);
        job->run(worker->context, job->data, job->time_us);
        g_mutex_lock(&worker->lock);
        worker->bytes -= job->bytes;
        g_free(g_queue_pop_head(&worker->jobs));
    }
    g_cond_signal(&worker->drained);
}

static void *work(void *data)
{
    Worker *worker = data;
    /* A batch thread gets its full share of time, but waking it preempts nothing. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    g_mutex_lock(&worker->lock);
    for (run_jobs(worker); !worker->closing; run_jobs(worker)) {
        g_mutex_unlock(&worker->lock);
        gint64 until_us = worker->idle(worker->context);
        g_mutex_lock(&worker->lock);
        if (g_queue_is_empty(&worker->jobs) && !worker->closing)
            g_cond_wait_until(&worker->woken, &worker->lock, until_us);
    }
    g_mutex_unlock(&worker->lock);
    return NULL;
}

Worker *worker_new(uv_loop_t *loop, WorkerIdle idle, void *context)
{
    Worker *worker = g_new0(Worker, 1);
    worker->idle = idle;
    worker->context = context;
    g_mutex_init(&worker->lock);
    g_cond_init(&worker->woken);
    g_cond_init(&worker->drained);
    uv_timer_init(loop, &worker->timer);
    uv_unref((uv_handle_t *)&worker->timer);
    worker->thread = g_thread_new("writer", work, worker);
    return worker;
}

void worker_wake(Worker *worker)
{
    g_cond_signal(&worker->woken);
}

static void on_delay(uv_timer_t *timer)
{
    worker_wake((Worker *)timer);
}

void worker_push(Worker *worker, WorkerTask task, void *data, size_t bytes)
{
    Job *job = g_new(Job, 1);
    *job = (Job){task, data, sizeof *job + bytes, g_get_real_time()};
    g_mutex_lock(&worker->lock);
    worker->bytes += job->bytes;
    g_queue_push_tail(&worker->jobs, job);
    g_mutex_unlock(&worker->lock);
    if (!uv_is_active((uv_handle_t *)&worker->timer))
        uv_timer_start(&worker->timer, on_delay, WAKE_DELAY_MS, 0);
}

gboolean worker_is_full(Worker *worker)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    return worker->bytes >= WORKER_MAX_QUEUED_BYTES;
}

gboolean worker_has_more(Worker *worker)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    return worker->jobs.length > 1;
}

void worker_drain(Worker *worker)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    worker_wake(worker);
    while (!g_queue_is_empty(&worker->jobs))
        g_cond_wait(&worker->drained, &worker->lock);
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer);
}

void worker_close(Worker *worker)
{
    g_mutex_lock(&worker->lock);
    worker->closing = TRUE;
    g_mutex_unlock(&worker->lock);
    worker_wake(worker);
    g_thread_join(worker->thread);
    g_mutex_clear(&worker->lock);
    g_cond_clear(&worker->woken);
    g_cond_clear(&worker->drained);
    uv_close((uv_handle_t *)&worker->timer, on_closed);
}
