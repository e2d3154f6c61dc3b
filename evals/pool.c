/* Each worker leads a process group, so Ctrl-C reaches only this process, and no harness is
 * recorded as having crashed of it. This process adopts the workers' orphans: once it has no
 * children left but those that it began with, every sandbox is gone, and nothing can write to a
 * folder that is being removed. */
#include "evals/pool.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/temp_folder.h"

#define FAILURE_BYTES 2048

typedef struct {
    pid_t pid; /* 0 while the slot is free */
    gpointer job;
    char *folder;
    char *failure; /* FAILURE_BYTES, in memory that is shared with the worker */
} Slot;

typedef struct {
    PoolOwner *owner;
    Slot *slots;
    guint width;
    guint running;
    GHashTable *inherited; /* the ids of children that are not ours, as `tee` in `> >(tee log)` */
    sigset_t awaited;
    sigset_t usual; /* the mask outside the pool */
} Pool;

static volatile sig_atomic_t is_interrupted;

G_NORETURN static void work(Pool *pool, Slot *slot, pid_t parent)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    sigprocmask(SIG_SETMASK, &pool->usual, NULL);
    GError *error = NULL;
    gboolean done = pool->owner->work(pool->owner, slot->job, slot->folder, &error);
    if (!done)
        g_strlcpy(slot->failure, error->message, FAILURE_BYTES);
    g_clear_error(&error);
    temp_folder_remove(slot->folder, NULL);
#ifdef INSTRUMENTED
    exit(!done); /* Exit handlers look for leaks and write the line counts. */
#else
    _exit(!done);
#endif
}

static void release(Pool *pool, Slot *slot)
{
    temp_folder_remove(slot->folder, NULL);
    g_clear_pointer(&slot->folder, g_free);
    slot->pid = 0;
    pool->running--;
}

static gboolean start(Pool *pool, Slot *slot, GError **error)
{
    slot->failure[0] = '\0';
    slot->folder = temp_folder_new(error);
    if (!slot->folder)
        return FALSE;
    pool->running++;
    fflush(NULL);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0)
        work(pool, slot, parent);
    if (pid < 0) {
        error_set_errno(error, ERROR_RUN, "cannot start a job");
        release(pool, slot);
        return FALSE;
    }
    setpgid(pid, pid);
    slot->pid = pid;
    return TRUE;
}

static gboolean fill(Pool *pool, GError **error)
{
    for (Slot *slot = pool->slots; slot < pool->slots + pool->width; slot++) {
        if (slot->pid)
            continue;
        slot->job = pool->owner->next(pool->owner);
        if (!slot->job)
            break;
        if (!start(pool, slot, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean collect(Pool *pool, Slot *slot, int status, GError **error)
{
    if (WIFSIGNALED(status))
        g_snprintf(slot->failure, FAILURE_BYTES, "Gatepost's own job died: %s",
                   g_strsignal(WTERMSIG(status)));
    else if (status != 0 && !slot->failure[0])
        g_strlcpy(slot->failure, "Gatepost's own job failed", FAILURE_BYTES);
    release(pool, slot);
    return pool->owner->finish(pool->owner, slot->job, status ? slot->failure : NULL, error);
}

static gboolean reap(Pool *pool, GError **error)
{
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        g_hash_table_remove(pool->inherited, GINT_TO_POINTER(pid));
        for (Slot *slot = pool->slots; slot < pool->slots + pool->width; slot++) {
            if (slot->pid == pid && !collect(pool, slot, status, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean serve(Pool *pool, GError **error)
{
    if (is_interrupted)
        return error_set(error, ERROR_RUN, "interrupted");
    while (fill(pool, error)) {
        if (pool->running == 0)
            return TRUE;
        int signal = sigwaitinfo(&pool->awaited, NULL);
        if (!reap(pool, error))
            return FALSE;
        if (signal > 0 && signal != SIGCHLD)
            return error_set(error, ERROR_RUN, "interrupted");
    }
    return FALSE;
}

static GHashTable *list_children(void)
{
    GHashTable *children = g_hash_table_new(NULL, NULL);
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", getpid());
    g_autofree char *list = NULL;
    g_file_get_contents(path, &list, NULL, NULL);
    for (char *at = list; at && g_ascii_isdigit(*at); at++)
        g_hash_table_add(children, GINT_TO_POINTER(g_ascii_strtoll(at, &at, 10)));
    return children;
}

/* A sandbox ends with its worker, unless that dies before the sandbox has asked for this. Returns
 * whether there was a child to end, which may have left orphans in its turn. */
static gboolean end_children(const Pool *pool)
{
    g_autoptr(GHashTable) children = list_children();
    gboolean any = FALSE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, children);
    for (gpointer child; g_hash_table_iter_next(&each, &child, NULL);) {
        if (g_hash_table_contains(pool->inherited, child))
            continue;
        kill(GPOINTER_TO_INT(child), SIGKILL);
        any |= waitpid(GPOINTER_TO_INT(child), NULL, 0) > 0;
    }
    return any;
}

static void stop_all(Pool *pool)
{
    for (Slot *slot = pool->slots; slot < pool->slots + pool->width; slot++) {
        if (slot->pid)
            kill(-slot->pid, SIGKILL);
    }
    while (end_children(pool))
        continue;
    for (Slot *slot = pool->slots; slot < pool->slots + pool->width; slot++) {
        if (!slot->pid)
            continue;
        release(pool, slot);
        pool->owner->abandon(pool->owner, slot->job);
    }
}

static void hold_signals(Pool *pool)
{
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&pool->awaited);
    sigaddset(&pool->awaited, SIGCHLD);
    sigaddset(&pool->awaited, SIGINT);
    sigaddset(&pool->awaited, SIGTERM);
    if (hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&pool->awaited, SIGHUP);
    sigprocmask(SIG_BLOCK, &pool->awaited, &pool->usual);
}

/* A second Ctrl-C during the clean-up must not cost the results that are about to be saved. */
static void release_signals(Pool *pool, gboolean stopping)
{
    while (stopping && sigtimedwait(&pool->awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &pool->usual, NULL);
}

static void note_interruption(int signal)
{
    is_interrupted = TRUE;
}

void pool_defer_interruption(void)
{
    struct sigaction action = {.sa_handler = note_interruption,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

gboolean pool_run(PoolOwner *owner, guint width, GError **error)
{
    size_t size = (size_t)width * FAILURE_BYTES;
    char *failures = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (failures == MAP_FAILED)
        return error_set_errno(error, ERROR_RUN, "cannot set up %u jobs", width);
    g_autofree Slot *slots = g_new0(Slot, width);
    for (size_t i = 0; i < width; i++)
        slots[i].failure = failures + i * FAILURE_BYTES;
    g_autoptr(GHashTable) inherited = list_children();
    Pool pool = {.owner = owner, .slots = slots, .width = width, .inherited = inherited};
    hold_signals(&pool);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    gboolean done = serve(&pool, error);
    stop_all(&pool);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    release_signals(&pool, !done);
    munmap(failures, size);
    return done;
}
