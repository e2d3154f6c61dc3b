/* Starts bubblewrap with the shim (shim/shim.h) as its command, and talks to the shim. */
#include "sandbox/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/builtin.h"
#include "base/error.h"
#include "base/temp_folder.h"

#define INHERITED_COUNT (SHIM_PROGRAM_FD + 1)
#define READ_BYTES (64 << 10)
#define START_TRIES 4
#define PROBE_TIMEOUT_MS 30000

extern const Builtin builtin_shim[];

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void close_pipes(SandboxProcess *process)
{
    close_fd(&process->input_fd);
    close_fd(&process->output_fd);
    close_fd(&process->error_fd);
}

static GStrv build_command(const SandboxSpec *spec, GError **error)
{
    g_autofree char *bwrap = g_find_program_in_path("bwrap");
    if (!bwrap) {
        error_set(error, ERROR_RUN, "bwrap is not on PATH; install the package bubblewrap");
        return NULL;
    }
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    sandbox_spec_add_layers(argv, spec);
    if (geteuid() == 0)
        g_strv_builder_add_many(argv, SHIM_PATH, "drop", NULL);
    g_strv_builder_add(argv, bwrap);
    if (!sandbox_spec_add_options(argv, spec, error))
        return NULL;
    const char options[] = {spec->listen ? SHIM_LISTEN : '-', spec->terminal ? SHIM_TERMINAL : '-',
                            spec->notes_lookups ? SHIM_LOOKUPS : '-', '\0'};
    g_strv_builder_add_many(argv, SHIM_PATH, "init", options,
                            rootfs_layout(spec->rootfs)->workspace, NULL);
    g_strv_builder_addv(argv, (const char **)spec->argv);
    return g_strv_builder_end(argv);
}

/* The pipe is given away because opening /dev/stderr checks who owns it. */
static gboolean open_pipe(int *read_fd, int *write_fd)
{
    int fds[2];
    if (pipe2(fds, O_CLOEXEC) < 0)
        return FALSE;
    *read_fd = fds[0];
    *write_fd = fds[1];
    return rootfs_give(fds[0]);
}

static gboolean open_control(int *ours, int *theirs)
{
    int fds[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) < 0)
        return FALSE;
    *ours = fds[0];
    *theirs = fds[1];
    return TRUE;
}

static gboolean open_channels(SandboxProcess *process, int *inherited)
{
    if (!open_pipe(&inherited[STDIN_FILENO], &process->input_fd) ||
        !open_pipe(&process->output_fd, &inherited[STDOUT_FILENO]) ||
        !open_pipe(&process->error_fd, &inherited[STDERR_FILENO]) ||
        !open_control(&process->exit_fd, &inherited[SHIM_CONTROL_FD]))
        return FALSE;
    int fd = inherited[SHIM_PROGRAM_FD] = memfd_create("gatepost-shim", MFD_CLOEXEC);
    return fd >= 0 &&
           write(fd, builtin_shim->data, builtin_shim->len) == (ssize_t)builtin_shim->len;
}

/* Copies the descriptors above their positions first, so that placing one overwrites no other. */
static void place_fds(posix_spawn_file_actions_t *files, const int *inherited)
{
    int spare = INHERITED_COUNT;
    for (int i = 0; i < INHERITED_COUNT; i++)
        spare = MAX(spare, inherited[i] + 1);
    for (int i = 0; i < INHERITED_COUNT; i++)
        posix_spawn_file_actions_adddup2(files, inherited[i], spare + i);
    for (int i = 0; i < INHERITED_COUNT; i++)
        posix_spawn_file_actions_adddup2(files, spare + i, i);
    posix_spawn_file_actions_addclosefrom_np(files, INHERITED_COUNT);
}

/* In a session of its own, so that it has no terminal of the user's and gets no Ctrl-C. */
static gboolean spawn(char **argv, const int *inherited, pid_t *pid)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    place_fds(&files, inherited);
    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawn(pid, argv[0], &files, &attributes, argv, (char *[]){NULL});
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    errno = failure;
    return failure == 0;
}

static gboolean launch(char **argv, SandboxProcess *process, GError **error)
{
    int inherited[INHERITED_COUNT];
    memset(inherited, -1, sizeof inherited);
    gboolean launched = open_channels(process, inherited) && spawn(argv, inherited, &process->pid);
    if (!launched) {
        error_set_errno(error, ERROR_RUN, "cannot start the sandbox");
        close_pipes(process);
        close_fd(&process->exit_fd);
    }
    for (int i = 0; i < INHERITED_COUNT; i++)
        close_fd(&inherited[i]);
    return launched;
}

/* Waits for the shim's word that the program runs. */
static gboolean receive_fds(const SandboxSpec *spec, SandboxProcess *process)
{
    char byte;
    int fds[SHIM_MAX_FDS];
    _Alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof fds)] = {0};
    struct msghdr message = {
        .msg_iov = &(struct iovec){&byte, 1},
        .msg_iovlen = 1,
        .msg_control = space,
        .msg_controllen = sizeof space,
    };
    if (TEMP_FAILURE_RETRY(recvmsg(process->exit_fd, &message, MSG_CMSG_CLOEXEC)) != 1 ||
        (message.msg_flags & MSG_CTRUNC))
        return FALSE;
    memcpy(fds, CMSG_DATA((struct cmsghdr *)space), sizeof fds);
    if (spec->listen)
        memcpy(process->listener_fds, fds, sizeof process->listener_fds);
    if (spec->terminal) {
        close_pipes(process);
        process->output_fd = fds[spec->listen ? SANDBOX_PORT_COUNT : 0];
        process->input_fd = fcntl(process->output_fd, F_DUPFD_CLOEXEC, 0);
    }
    return TRUE;
}

/* Keeps the last SANDBOX_MAX_OUTPUT_BYTES at least. Closes `fd` at its end. */
static void read_some(int *fd, GString *output)
{
    char buffer[READ_BYTES];
    ssize_t len = TEMP_FAILURE_RETRY(read(*fd, buffer, sizeof buffer));
    if (len <= 0) {
        close_fd(fd);
        return;
    }
    g_string_append_len(output, buffer, len);
    if (output->len > 2 * SANDBOX_MAX_OUTPUT_BYTES)
        g_string_erase(output, 0, output->len - SANDBOX_MAX_OUTPUT_BYTES);
}

static gboolean fail_to_start(SandboxProcess *process, GError **error)
{
    int status = sandbox_stop(process);
    g_autoptr(GString) words = g_string_new(NULL);
    while (process->error_fd >= 0)
        read_some(&process->error_fd, words);
    close_pipes(process);
    if (words->len == 0)
        g_string_printf(words, "it ended with status %d", status);
    gboolean is_machine = strstr(words->str, "bwrap:") || strstr(words->str, "namespace");
    return error_set(error, ERROR_RUN, "the sandbox did not start: %s%s", g_strstrip(words->str),
                     is_machine ? SANDBOX_DOCTOR_HINT : "");
}

static gboolean try_to_start(const SandboxSpec *spec, SandboxProcess *process, GError **error)
{
    memset(process, -1, sizeof *process);
    g_auto(GStrv) argv = build_command(spec, error);
    if (!argv || !launch(argv, process, error))
        return FALSE;
    return receive_fds(spec, process) || fail_to_start(process, error);
}

/* A mount fails if the host replaces the file just then, as apt does with /etc/ld.so.cache. The
 * program has not run by that time, so it is safe to start again. */
gboolean sandbox_start(const SandboxSpec *spec, SandboxProcess *process, GError **error)
{
    for (int tries = 1; tries < START_TRIES; tries++) {
        g_autoptr(GError) problem = NULL;
        if (try_to_start(spec, process, &problem))
            return TRUE;
        if (!strstr(problem->message, "bwrap:") && !strstr(problem->message, "cannot mount")) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return FALSE;
        }
    }
    return try_to_start(spec, process, error);
}

/* Bubblewrap ends after process 1, and the kernel lets that end only after all the others. */
int sandbox_stop(SandboxProcess *process)
{
    shutdown(process->exit_fd, SHUT_RDWR);
    close_fd(&process->exit_fd);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Process 1 holds both outputs, so they end when the sandbox does. Returns FALSE if that is late.
 */
static gboolean collect(SandboxProcess *process, int timeout_ms, GString *output)
{
    gint64 deadline_us = g_get_monotonic_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
    while (process->output_fd >= 0 || process->error_fd >= 0) {
        struct pollfd sources[] = {{process->output_fd, POLLIN, 0}, {process->error_fd, POLLIN, 0}};
        gint64 left_ms = (deadline_us - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
        if (left_ms <= 0)
            return FALSE;
        poll(sources, G_N_ELEMENTS(sources), (int)left_ms);
        if (sources[0].revents)
            read_some(&process->output_fd, output);
        if (sources[1].revents)
            read_some(&process->error_fd, output);
    }
    return TRUE;
}

int sandbox_run(const SandboxSpec *spec, int timeout_ms, char **output, GError **error)
{
    SandboxProcess process;
    if (!sandbox_start(spec, &process, error))
        return -1;
    close_fd(&process.input_fd);
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean ended = collect(&process, timeout_ms, text);
    int status = sandbox_stop(&process);
    close_pipes(&process);
    for (size_t i = 0; i < SANDBOX_PORT_COUNT; i++)
        close_fd(&process.listener_fds[i]);
    size_t len = MIN(text->len, SANDBOX_MAX_OUTPUT_BYTES);
    if (output)
        *output = g_utf8_make_valid(text->str + text->len - len, len);
    if (ended)
        return status;
    error_set(error, ERROR_RUN, "%s did not end within %g s", spec->argv[0], timeout_ms / 1000.0);
    return -1;
}

int sandbox_run_alone(const SandboxSpec *spec, int timeout_ms, char **output, GError **error)
{
    g_autofree char *folder = temp_folder_new(error);
    if (!folder)
        return -1;
    g_autoptr(Rootfs) rootfs = rootfs_new(folder, &layout_default, error);
    SandboxSpec placed = *spec;
    placed.rootfs = rootfs;
    int status = rootfs ? sandbox_run(&placed, timeout_ms, output, error) : -1;
    return temp_folder_remove(folder, status < 0 ? NULL : error) ? status : -1;
}

gboolean sandbox_can_layer(const char *folder)
{
    /* In a user's namespace, a file of another user or group cannot be changed. */
    struct stat status;
    if (stat(folder, &status) < 0 ||
        (geteuid() != 0 && (status.st_uid != geteuid() || status.st_gid != getegid())))
        return FALSE;
    SandboxMount mount = {(char *)folder, LAYOUT_OUTSIDE "/layer", .layered = TRUE};
    g_autoptr(GPtrArray) mounts = g_ptr_array_new();
    g_ptr_array_add(mounts, &mount);
    SandboxSpec spec = {.argv =
                            (const char *const[]){"mkdir", LAYOUT_OUTSIDE "/layer/.trial", NULL},
                        .mounts = mounts};
    return sandbox_run_alone(&spec, PROBE_TIMEOUT_MS, NULL, NULL) == 0;
}
