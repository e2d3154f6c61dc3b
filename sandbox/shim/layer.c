/* Lays an overlay over each writable folder, in a mount namespace of our own, from which bubblewrap
 * then takes it with the folder around it. Bubblewrap has an option for this only from its release
 * 0.11, and none that gives root's files to the user that root's sandboxes run as. */
#include <fcntl.h>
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

#define WORDS_PER_LAYER 3

static void map_id(pid_t pid, const char *name, unsigned inside, unsigned outside)
{
    char map[64];
    snprintf(map, sizeof map, "%u %u 1", inside, outside);
    shim_write_proc(pid, name, map);
}

static void enter_namespaces(void)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    shim_check(unshare(CLONE_NEWNS | (user == 0 ? 0 : CLONE_NEWUSER)), "cannot make a namespace");
    if (user != 0) {
        shim_write_proc(getpid(), "setgroups", "deny");
        map_id(getpid(), "uid_map", user, user);
        map_id(getpid(), "gid_map", group, group);
    }
    shim_check(mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL), "cannot keep mounts to ourselves");
}

/* A user namespace that maps the owner of `folder` to nobody. It takes a process to make one. */
static int open_owner_map(const struct stat *folder)
{
    pid_t holder = shim_check(fork(), "cannot fork");
    if (holder == 0)
        _exit(unshare(CLONE_NEWUSER) < 0 || raise(SIGSTOP) < 0);
    shim_check(waitpid(holder, NULL, WUNTRACED), "cannot make a user namespace");
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/ns/user", holder);
    int fd = shim_check(open(path, O_RDONLY | O_CLOEXEC), "cannot make a user namespace");
    map_id(holder, "uid_map", folder->st_uid, SHIM_NOBODY_ID);
    map_id(holder, "gid_map", folder->st_gid, SHIM_NOBODY_ID);
    kill(holder, SIGKILL);
    waitpid(holder, NULL, 0);
    return fd;
}

/* Mounts `folder` at `place`, where it is nobody's. */
static void mount_as_nobodys(const char *folder, const char *place)
{
    struct stat status;
    shim_check(stat(folder, &status), "cannot read %s", folder);
    struct mount_attr change = {.attr_set = MOUNT_ATTR_IDMAP | MOUNT_ATTR_RDONLY,
                                .userns_fd = open_owner_map(&status)};
    int fd = shim_check(open_tree(AT_FDCWD, folder, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC),
                        "cannot mount %s", folder);
    shim_check(mount_setattr(fd, "", AT_EMPTY_PATH, &change, sizeof change),
               "cannot give %s to nobody", folder);
    shim_check(mkdir(place, 0700), "cannot make a mount point");
    shim_check(move_mount(fd, "", AT_FDCWD, place, MOVE_MOUNT_F_EMPTY_PATH), "cannot mount %s",
               folder);
}

static int open_folder(const char *path)
{
    return shim_check(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC), "cannot open %s", path);
}

/* The folders go by their descriptors, since the options cannot hold every name. A volatile overlay
 * does not wait for the disk when it is taken down, and needs a new scratch folder each time. */
static void add_layer(const char *lower, const char *upper, char *scratch)
{
    shim_check(mkdtemp(scratch) ? chdir(scratch) : -1, "cannot make %s", scratch);
    shim_check(mkdir("work", 0700), "cannot make a folder in %s", scratch);
    if (geteuid() == 0) {
        mount_as_nobodys(lower, "lower");
        lower = "lower";
    }
    char options[160];
    snprintf(options, sizeof options,
             "lowerdir=/proc/self/fd/%d,upperdir=/proc/self/fd/%d,workdir=work,userxattr,volatile",
             open_folder(lower), open_folder(upper));
    shim_check(mount("overlay", upper, "overlay", MS_NOSUID | MS_NODEV, options),
               "cannot lay an overlay over %s", upper);
}

int shim_layer(char **args)
{
    enter_namespaces();
    for (; strcmp(*args, "--") != 0; args += WORDS_PER_LAYER)
        add_layer(args[0], args[1], args[2]);
    return shim_check(execv(args[1], args + 1), "cannot run %s", args[1]);
}
