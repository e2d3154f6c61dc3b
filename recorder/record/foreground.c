/* The command shares our process group, so what the terminal sends reaches it directly. Only what
 * was aimed at this process is passed on, and Gatepost itself outlives every one of them. */
#include "recorder/record/foreground.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recorder/record/leftovers.h"

#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

static const int watched[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                              SIGUSR1, SIGUSR2, SIGTSTP, SIGWINCH};
/* A closed socket or a full quota must not end the recorder. */
static const int harmless[] = {SIGPIPE, SIGXFSZ};

typedef struct {
    uv_poll_t poll;
    int signal_fd;
    pid_t pid;
    gboolean ended;
    gboolean interrupted;
    int wait_status;
} Foreground;

typedef struct {
    const ForegroundSignals *signals;
    rlim_t mark;
} ChildSetup;

static sigset_t watched_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
        sigaddset(&set, watched[i]);
    return set;
}

void foreground_prepare(ForegroundSignals *original)
{
    sigset_t set = watched_set();
    sigprocmask(SIG_BLOCK, &set, &original->mask);
    sigemptyset(&original->ignored);
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++) {
        if (signal(harmless[i], SIG_IGN) == SIG_IGN)
            sigaddset(&original->ignored, harmless[i]);
    }
    signal(SIGCHLD, SIG_DFL);
}

static gboolean owns_terminal(void)
{
    int fd = open("/dev/tty", O_RDONLY | O_NOCTTY | O_CLOEXEC);
    gboolean owns = fd >= 0 && tcgetpgrp(fd) == getpgrp();
    if (fd >= 0)
        close(fd);
    return owns;
}

/* The shell waits for this process, and takes the terminal back only once it has stopped too. */
static void stop_alongside(pid_t pid)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTSTP);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(pid, SIGCONT);
}

static void check_child(Foreground *foreground)
{
    int status = 0;
    if (waitpid(foreground->pid, &status, WNOHANG | WUNTRACED) != foreground->pid)
        return;
    if (!WIFSTOPPED(status)) {
        foreground->ended = TRUE;
        foreground->wait_status = status;
    } else if (owns_terminal() || WSTOPSIG(status) == SIGTSTP) {
        stop_alongside(foreground->pid);
    }
}

/* A hang-up goes to the leader of the session alone, which may be this process. */
static gboolean was_aimed_here(const Foreground *foreground, const struct signalfd_siginfo *info)
{
    if (info->ssi_code == SI_KERNEL)
        return info->ssi_signo == SIGHUP;
    return (pid_t)info->ssi_pid != foreground->pid;
}

static void on_signal(uv_poll_t *poll, int status, int events)
{
    Foreground *foreground = (Foreground *)poll;
    struct signalfd_siginfo info;
    while (!foreground->ended && read(foreground->signal_fd, &info, sizeof info) == sizeof info) {
        foreground->interrupted |= info.ssi_signo == SIGINT || info.ssi_signo == SIGTERM ||
                                   info.ssi_signo == SIGHUP || info.ssi_signo == SIGQUIT;
        if (info.ssi_signo == SIGCHLD)
            check_child(foreground);
        else if (was_aimed_here(foreground, &info))
            kill(foreground->pid, (int)info.ssi_signo);
    }
}

static void set_up_child(void *data)
{
    const ChildSetup *setup = data;
    const ForegroundSignals *original = setup->signals;
    leftovers_take_mark(setup->mark);
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        signal(harmless[i], sigismember(&original->ignored, harmless[i]) ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &original->mask, NULL);
}

static void wait_for_end(uv_loop_t *loop, Foreground *foreground)
{
    sigset_t set = watched_set();
    foreground->signal_fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    uv_poll_init(loop, &foreground->poll, foreground->signal_fd);
    uv_poll_start(&foreground->poll, UV_READABLE, on_signal);
    while (!foreground->ended)
        uv_run(loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&foreground->poll, NULL);
    uv_run(loop, UV_RUN_NOWAIT);
    close(foreground->signal_fd);
}

ForegroundEnd foreground_run(uv_loop_t *loop, char *const *argv, char *const *env,
                             const ForegroundSignals *original, rlim_t mark)
{
    Foreground foreground = {0};
    g_autoptr(GError) error = NULL;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    if (!g_spawn_async(NULL, (char **)argv, (char **)env, flags, set_up_child,
                       &(ChildSetup){original, mark}, &foreground.pid, &error)) {
        gboolean missing = error->code == G_SPAWN_ERROR_NOENT;
        return (ForegroundEnd){.status = missing ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE,
                               .error = missing ? ENOENT : EACCES};
    }
    wait_for_end(loop, &foreground);
    int status = foreground.wait_status;
    if (WIFSIGNALED(status))
        return (ForegroundEnd){.status = STATUS_SIGNALLED + WTERMSIG(status),
                               .signal = WTERMSIG(status),
                               .interrupted = TRUE};
    return (ForegroundEnd){.status = WEXITSTATUS(status), .interrupted = foreground.interrupted};
}
