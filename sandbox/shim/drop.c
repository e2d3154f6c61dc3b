/* Started by root, bubblewrap covers parts of /proc, and then no sandbox can start inside it. So
 * root becomes nobody first. Nobody cannot walk through root's home or a private temporary folder,
 * so each thing to be mounted is first bound to an open place, in a mount namespace of our own. */
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sandbox/shim/check.h"
#include "sandbox/shim/shim.h"

#define STAGE "/dev/shm"
#define ID_MAP "0 0 65536"

typedef struct {
    char **word; /* the argument of bubblewrap that names it */
    int fd;
    char staged[32];
} Source;

/* The user namespace gives the right to mount, which root in a container lacks. Only a process that
 * stays outside may map more than one id into it. */
static void enter_namespaces(void)
{
    int entered[2];
    shim_check(pipe2(entered, O_CLOEXEC), "cannot make a pipe");
    pid_t self = getpid();
    pid_t mapper = shim_check(fork(), "cannot fork");
    if (mapper == 0) {
        char byte;
        close(entered[1]);
        if (read(entered[0], &byte, 1) == 1) {
            shim_write_proc(self, "uid_map", ID_MAP);
            shim_write_proc(self, "gid_map", ID_MAP);
        }
        _exit(0);
    }
    shim_check(unshare(CLONE_NEWUSER | CLONE_NEWNS), "cannot make a user namespace");
    shim_check(write(entered[1], "", 1), "cannot write to a pipe");
    int status = 0;
    if (waitpid(mapper, &status, 0) < 0 || status != 0)
        exit(EXIT_FAILURE);
}

/* Gatepost gives the mounts first, each as an option and two paths, and "--chdir" after them. */
static size_t open_sources(char **args, Source *sources)
{
    size_t count = 0;
    for (; *args && strcmp(*args, "--chdir") != 0; args++) {
        if (strcmp(*args, "--bind") != 0 && strcmp(*args, "--ro-bind") != 0)
            continue;
        sources[count].word = ++args;
        sources[count++].fd = shim_check(open(*args, O_PATH | O_CLOEXEC), "cannot mount %s", *args);
    }
    return count;
}

static void stage(Source *source)
{
    char opened[32];
    struct stat status;
    snprintf(opened, sizeof opened, "/proc/self/fd/%d", source->fd);
    snprintf(source->staged, sizeof source->staged, STAGE "/%d", source->fd);
    shim_check(fstat(source->fd, &status), "cannot mount %s", *source->word);
    shim_check(S_ISDIR(status.st_mode) ? mkdir(source->staged, 0) : mknod(source->staged, 0, 0),
               "cannot make %s", source->staged);
    shim_check(mount(opened, source->staged, NULL, MS_BIND | MS_REC, NULL), "cannot mount %s",
               *source->word);
}

static void become_nobody(void)
{
    shim_check(setgroups(0, NULL), "cannot leave root's groups");
    shim_check(setgid(SHIM_NOBODY_ID), "cannot join group %d", SHIM_NOBODY_ID);
    shim_check(setuid(SHIM_NOBODY_ID), "cannot become user %d", SHIM_NOBODY_ID);
}

int shim_drop(char **args)
{
    size_t words = 1;
    while (args[words])
        words++;
    Source *sources = calloc(words, sizeof *sources);
    if (!sources)
        abort();
    enter_namespaces();
    size_t count = open_sources(args, sources);
    shim_check(mount("tmpfs", STAGE, "tmpfs", 0, "mode=0755"), "cannot mount " STAGE);
    for (size_t i = 0; i < count; i++)
        stage(&sources[i]);
    become_nobody();
    for (size_t i = 0; i < count; i++) {
        shim_check(access(sources[i].staged, R_OK),
                   "root's sandboxes run as nobody, who cannot read %s (chmod -R o+rX opens it)",
                   *sources[i].word);
        *sources[i].word = sources[i].staged;
    }
    return shim_check(execv(args[0], args), "cannot run %s as nobody", args[0]);
}
