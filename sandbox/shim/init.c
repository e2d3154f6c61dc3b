/* Process 1 of the sandbox. Nothing inside can kill or stop it, and when it ends the kernel kills
 * everything else, however that has detached itself. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sandbox/shim/check.h"
#include "sandbox/shim/shim.h"

/* docs/limits.md states these. */
#define LIMIT_TASKS 1024
#define LIMIT_FILE_MIB 1024
#define LIMIT_DISK_MIB 4096
#define LIMIT_MEMORY_MIB 4096
#define LIMIT_CHECK_S 1

#define WALK_MAX_FDS 16
#define STAT_BLOCK_BYTES 512
/* What an empty file counts for, so that there cannot be millions. */
#define MIN_FILE_BYTES 4096

static long long used_bytes;

static int listen_on(int port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = shim_check(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot make a socket");
    shim_check(bind(fd, (struct sockaddr *)&address, sizeof address), "cannot bind port %d", port);
    shim_check(listen(fd, SOMAXCONN), "cannot listen on port %d", port);
    return fd;
}

/* Made inside, so that the terminal has a name in the sandbox's own /dev. */
static int open_terminal(void)
{
    struct winsize size = {.ws_row = SHIM_TERMINAL_ROWS, .ws_col = SHIM_TERMINAL_COLUMNS};
    int fd = shim_check(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), "cannot open a terminal");
    shim_check(unlockpt(fd), "cannot unlock a terminal");
    shim_check(ioctl(fd, TIOCSWINSZ, &size), "cannot size a terminal");
    return fd;
}

static void lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    shim_check(getrlimit(resource, &limit), "cannot read a limit");
    limit.rlim_cur = limit.rlim_max = limit.rlim_max < most ? limit.rlim_max : most;
    shim_check(setrlimit(resource, &limit), "cannot set a limit");
}

/* A session leader takes the first terminal that it opens as its controlling one. */
static pid_t start_program(char **argv, const char *terminal)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int fd = STDIN_FILENO; terminal && fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&files, fd, terminal, O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    pid_t pid = 0;
    errno = posix_spawnp(&pid, argv[0], &files, &attributes, argv, environ);
    return shim_check(errno ? -1 : pid, "cannot run %s", argv[0]);
}

static void hand_out(const int *fds, size_t count)
{
    _Alignas(struct cmsghdr) char space[CMSG_SPACE(SHIM_MAX_FDS * sizeof *fds)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){"", 1}, .msg_iovlen = 1};
    if (count > 0) {
        message.msg_control = space;
        message.msg_controllen = CMSG_SPACE(count * sizeof *fds);
        struct cmsghdr *header = (struct cmsghdr *)space;
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        header->cmsg_len = CMSG_LEN(count * sizeof *fds);
        memcpy(CMSG_DATA(header), fds, count * sizeof *fds);
    }
    shim_check(sendmsg(SHIM_CONTROL_FD, &message, MSG_NOSIGNAL), "cannot hand out descriptors");
    for (size_t i = 0; i < count; i++)
        close(fds[i]);
}

static bool is_writable(const char *folder)
{
    struct statvfs mount;
    return strcmp(folder, "/proc") != 0 &&
           (statvfs(folder, &mount) < 0 || !(mount.f_flag & ST_RDONLY));
}

static int add_usage(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    if (kind == FTW_D && place->level > 0 && !is_writable(path))
        return FTW_SKIP_SUBTREE;
    long long bytes = kind == FTW_NS ? 0 : status->st_blocks * STAT_BLOCK_BYTES;
    used_bytes += bytes > MIN_FILE_BYTES ? bytes : MIN_FILE_BYTES;
    return FTW_CONTINUE;
}

/* An unprivileged process can set no quota, so the writable folders are measured instead. */
static bool is_over_disk_limit(void)
{
    used_bytes = 0;
    nftw("/", add_usage, WALK_MAX_FDS, FTW_PHYS | FTW_ACTIONRETVAL);
    return used_bytes > (long long)LIMIT_DISK_MIB << 20;
}

/* Pages of files are left out, since the kernel can drop them. */
static long long memory_kib_of(const char *status_path)
{
    static const char *const labels[] = {"RssAnon:", "RssShmem:", "VmSwap:"};
    FILE *status = fopen(status_path, "re");
    if (!status)
        return 0;
    long long kib = 0;
    for (char line[256]; fgets(line, sizeof line, status);) {
        for (size_t i = 0; i < sizeof labels / sizeof *labels; i++) {
            if (strncmp(line, labels[i], strlen(labels[i])) == 0)
                kib += strtoll(line + strlen(labels[i]), NULL, 10);
        }
    }
    fclose(status);
    return kib;
}

/* RLIMIT_AS will not do: JavaScript engines reserve far more than they use. */
static bool is_over_memory_limit(void)
{
    glob_t found;
    if (glob("/proc/[0-9]*/status", GLOB_NOSORT, NULL, &found) != 0)
        return false;
    long long kib = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        kib += memory_kib_of(found.gl_pathv[i]);
    globfree(&found);
    return kib > (long long)LIMIT_MEMORY_MIB << 10;
}

/* Says which, if one is passed. */
static bool is_over_a_limit(void)
{
    if (is_over_memory_limit())
        fprintf(stderr, SHIM_LIMIT_WORDS "uses more than %d MiB of memory\n", LIMIT_MEMORY_MIB);
    else if (is_over_disk_limit())
        fprintf(stderr, SHIM_LIMIT_WORDS "holds more than %d MiB\n", LIMIT_DISK_MIB);
    else
        return false;
    return true;
}

/* If the machine runs out of memory between two checks, the kernel ends the sandbox first. */
static void offer_to_oom_killer(void)
{
    int fd = shim_check(open("/proc/self/oom_score_adj", O_WRONLY), "cannot open oom_score_adj");
    shim_check(write(fd, "1000", strlen("1000")), "cannot write oom_score_adj");
    close(fd);
}

/* Collects every orphan too. Returns the program's status, or -1 while it runs. */
static int reap(pid_t program)
{
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == program)
            return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return -1;
}

static bool take_event(const struct pollfd *source)
{
    struct signalfd_siginfo event;
    return source->revents && read(source->fd, &event, sizeof event) > 0;
}

static int supervise(pid_t program, const sigset_t *child_signal)
{
    enum {
        CONTROL,
        CHILDREN,
        TIMER,
        SOURCE_COUNT
    };
    struct pollfd sources[SOURCE_COUNT] = {
        [CONTROL] = {SHIM_CONTROL_FD, POLLIN, 0},
        [CHILDREN] = {shim_check(signalfd(-1, child_signal, 0), "signalfd"), POLLIN, 0},
        [TIMER] = {shim_check(timerfd_create(CLOCK_MONOTONIC, 0), "timerfd"), POLLIN, 0},
    };
    struct itimerspec delay = {.it_value.tv_sec = LIMIT_CHECK_S};
    timerfd_settime(sources[TIMER].fd, 0, &delay, NULL);
    for (;;) {
        poll(sources, SOURCE_COUNT, -1);
        take_event(&sources[CHILDREN]);
        int status = reap(program);
        if (status >= 0)
            return status;
        if (sources[CONTROL].revents)
            return SHIM_STATUS_KILLED;
        if (!take_event(&sources[TIMER]))
            continue;
        if (is_over_a_limit())
            return SHIM_STATUS_KILLED;
        timerfd_settime(sources[TIMER].fd, 0, &delay, NULL);
    }
}

int shim_init(char **args)
{
    offer_to_oom_killer();
    /* Keeps the program away from the control socket, by /proc/1/fd or ptrace. */
    shim_check(prctl(PR_SET_DUMPABLE, 0), "cannot protect process 1");
    lower_limit(RLIMIT_NPROC, LIMIT_TASKS);
    lower_limit(RLIMIT_FSIZE, (rlim_t)LIMIT_FILE_MIB << 20);
    lower_limit(RLIMIT_CORE, 0);
    umask(022);
    if (chdir(args[1]) == 0)
        setenv("PWD", args[1], true);

    int fds[SHIM_MAX_FDS];
    size_t count = 0;
    for (int i = 0; strchr(args[0], SHIM_LISTEN) && i < SHIM_PORT_COUNT; i++)
        fds[count++] = listen_on(SHIM_FIRST_PORT + i);
    const char *terminal = NULL;
    if (strchr(args[0], SHIM_TERMINAL)) {
        fds[count] = open_terminal();
        terminal = ptsname(fds[count++]);
    }

    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, NULL);
    pid_t program = strchr(args[0], SHIM_LOOKUPS) ? shim_start_with_lookups(args + 2)
                                                  : start_program(args + 2, terminal);
    if (terminal)
        dup2(shim_check(open(terminal, O_WRONLY | O_NOCTTY), "%s", terminal), STDERR_FILENO);
    hand_out(fds, count);
    return supervise(program, &child_signal);
}
