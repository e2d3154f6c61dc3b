/* Runs a program under ptrace, and notes each path that it or a child of it tests or executes. */
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sandbox/shim/check.h"
#include "sandbox/shim/shim.h"

#define PROC_PATH_BYTES 64
#define NO_MODE (-1)

/* Which argument is the path, and which the mode. Before a path at 1 stands its folder. */
static const struct {
    unsigned long number;
    int path;
    int mode;
} calls[] = {
    {SYS_execve, 0, NO_MODE}, {SYS_faccessat, 1, 2},        {SYS_faccessat2, 1, 2},
    {SYS_statx, 1, NO_MODE},  {SYS_newfstatat, 1, NO_MODE},
#ifdef SYS_stat
    {SYS_access, 0, 1},       {SYS_stat, 0, NO_MODE},       {SYS_lstat, 0, NO_MODE},
#endif
};

#define CALL_COUNT (sizeof calls / sizeof *calls)

/* Has this process and its children stop at those calls alone, so that all others run at speed. */
static void stop_at_lookups(void)
{
    struct sock_filter code[CALL_COUNT + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [CALL_COUNT + 1] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        [CALL_COUNT + 2] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
    };
    for (size_t i = 0; i < CALL_COUNT; i++)
        code[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number,
                                                   CALL_COUNT - i, 0);
    struct sock_fprog filter = {CALL_COUNT + 3, code};
    shim_check(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), "cannot set a seccomp filter");
}

static bool read_path(pid_t pid, unsigned long long address, char path[static PATH_MAX])
{
    char memory[PROC_PATH_BYTES];
    snprintf(memory, sizeof memory, "/proc/%d/mem", pid);
    int fd = open(memory, O_RDONLY);
    if (fd < 0)
        return false;
    ssize_t len = pread(fd, path, PATH_MAX - 1, (off_t)address);
    close(fd);
    path[len > 0 ? len : 0] = '\0';
    return *path;
}

static void note(FILE *log, pid_t pid, const char *path, bool is_run)
{
    char link[PROC_PATH_BYTES];
    snprintf(link, sizeof link, "/proc/%d/cwd", pid);
    char folder[PATH_MAX] = "";
    if (*path != '/' && readlink(link, folder, sizeof folder - 1) < 0)
        return;
    char whole[2 * PATH_MAX];
    snprintf(whole, sizeof whole, "%s%s%s", folder, *folder ? "/" : "", path);
    int kind = is_run ? SHIM_LOOKUP_NO_PROGRAM : SHIM_LOOKUP_NO_FILE;
    fprintf(log, "%d%c%s%c", pid, access(whole, F_OK) == 0 ? SHIM_LOOKUP_FOUND : kind, whole, '\0');
    fflush(log);
}

static void look_at_call(FILE *log, pid_t pid)
{
    struct __ptrace_syscall_info call;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof call, &call) < 0 ||
        call.op != PTRACE_SYSCALL_INFO_SECCOMP)
        return;
    const __uint64_t *args = call.seccomp.args;
    for (size_t i = 0; i < CALL_COUNT; i++) {
        char path[PATH_MAX];
        if (calls[i].number != call.seccomp.nr || !read_path(pid, args[calls[i].path], path))
            continue;
        bool is_run = calls[i].mode == NO_MODE ? call.seccomp.nr == SYS_execve
                                               : (args[calls[i].mode] & X_OK) != 0;
        if (*path == '/' || calls[i].path == 0 || (int)args[0] == AT_FDCWD)
            note(log, pid, path, is_run);
    }
}

/* Returns the program's exit status. */
static int follow(FILE *log, pid_t program)
{
    for (;;) {
        int status = 0;
        pid_t pid = shim_check(waitpid(-1, &status, __WALL), "cannot follow the program");
        if (!WIFSTOPPED(status)) {
            if (pid == program)
                return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
            continue;
        }
        long stop = WSTOPSIG(status);
        if (stop == SIGTRAP)
            look_at_call(log, pid);
        bool is_ours = stop == SIGTRAP || stop == SIGSTOP;
        ptrace(PTRACE_CONT, pid, 0L, is_ours ? 0L : stop);
    }
}

static int run(char **argv)
{
    closefrom(STDERR_FILENO + 1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    FILE *log = fopen(SHIM_LOOKUPS_FILE, "we");
    shim_check(log ? 0 : -1, "cannot write " SHIM_LOOKUPS_FILE);
    pid_t program = shim_check(fork(), "cannot start %s", *argv);
    if (program == 0) {
        setsid();
        shim_check(ptrace(PTRACE_TRACEME, 0, 0L, 0L), "cannot follow %s with ptrace", *argv);
        raise(SIGSTOP);
        stop_at_lookups();
        shim_check(execvp(*argv, argv), "cannot run %s", *argv);
    }
    /* Its first stop is left for `follow` to collect. */
    siginfo_t stopped;
    waitid(P_PID, program, &stopped, WSTOPPED | WEXITED | WNOWAIT);
    ptrace(PTRACE_SETOPTIONS, program, 0L,
           (long)(PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                  PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC));
    int status = follow(log, program);
    fclose(log);
    return status;
}

int shim_start_with_lookups(char **argv)
{
    pid_t follower = shim_check(fork(), "cannot start %s", *argv);
    if (follower == 0)
        exit(run(argv));
    return follower;
}
