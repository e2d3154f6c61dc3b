/* Every path is opened with the rootfs's folder as its root (RESOLVE_IN_ROOT), so the kernel keeps
 * links and ".." from leading to the host. */
#include "sandbox/rootfs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "sandbox/shim/shim.h"

#define MAX_OPEN_TRIES 1000
#define MAX_COPY_ARGUMENTS 256
#define ID G_STRINGIFY(ROOTFS_USER_ID)

struct Rootfs {
    char *root;
    int root_fd;
    const Layout *layout;
};

static int open_resolving(const Rootfs *rootfs, const char *path, int flags, guint64 resolve)
{
    struct open_how how = {
        .flags = flags | O_CLOEXEC,
        .mode = flags & O_CREAT ? 0600 : 0,
        .resolve = RESOLVE_IN_ROOT | resolve,
    };
    /* A rename anywhere on the machine makes the kernel give up on a path that holds "..". */
    for (int tries = 1;; tries++) {
        int fd = (int)syscall(SYS_openat2, rootfs->root_fd, path, &how, sizeof how);
        if (fd >= 0 || errno != EAGAIN || tries == MAX_OPEN_TRIES)
            return fd;
    }
}

static int open_inside(const Rootfs *rootfs, const char *path, int flags)
{
    return open_resolving(rootfs, path, flags, RESOLVE_NO_MAGICLINKS);
}

/* Closes `fd` and passes `succeeded` on, with errno as it was. */
static gboolean close_after(int fd, gboolean succeeded)
{
    int saved = errno;
    close(fd);
    errno = saved;
    return succeeded;
}

gboolean rootfs_give(int fd)
{
    return geteuid() != 0 || fchown(fd, SHIM_NOBODY_ID, SHIM_NOBODY_ID) == 0;
}

/* Opens a folder, making it and its parents at need. */
static int open_folder(const Rootfs *rootfs, const char *path)
{
    int fd = open_inside(rootfs, path, O_RDONLY | O_DIRECTORY);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    int parent_fd = open_folder(rootfs, parent);
    if (parent_fd < 0 || !close_after(parent_fd, mkdirat(parent_fd, name, 0700) == 0))
        return -1;
    fd = open_inside(rootfs, path, O_RDONLY | O_DIRECTORY);
    if (fd < 0 || (fchmod(fd, 0755) == 0 && rootfs_give(fd)))
        return fd;
    close_after(fd, FALSE);
    return -1;
}

int rootfs_open_folder(const Rootfs *rootfs, const char *path)
{
    return open_inside(rootfs, path, O_RDONLY | O_DIRECTORY);
}

static gboolean run_on_host(const char *const *argv, GError **error)
{
    g_autofree char *words = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &words,
                      &status, error))
        return FALSE;
    return status == 0 ||
           error_set(error, ERROR_RUN, "cannot copy the workspace: %s", g_strstrip(words));
}

/* Empties `sources`, which are paths of the host's. */
static gboolean copy_into(GPtrArray *sources, const char *folder, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "cp", "-RP", "--reflink=auto", "--preserve=mode,timestamps",
                            "-t", folder, "--", NULL);
    ARRAY_EACH (const char, source, sources)
        g_strv_builder_add(words, source);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    gboolean copied = sources->len == 0 || run_on_host((const char *const *)argv, error);
    g_ptr_array_set_size(sources, 0);
    return copied;
}

static gboolean holds_any(const char *folder, const char *const *paths)
{
    for (; paths && *paths; paths++) {
        if (text_path_is_within(*paths, folder))
            return TRUE;
    }
    return FALSE;
}

/* What holds nothing that is left out is copied whole. */
static gboolean copy_except(const char *source, const char *copy, const char *const *left_out,
                            GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(source, 0, NULL);
    if (!listing || g_mkdir_with_parents(copy, 0755) < 0)
        return error_set_errno(error, ERROR_RUN, "cannot copy %s", source);
    g_autoptr(GPtrArray) whole = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *child = g_build_filename(source, name, NULL);
        g_autofree char *child_copy = g_build_filename(copy, name, NULL);
        if (!holds_any(child, left_out))
            g_ptr_array_add(whole, g_steal_pointer(&child));
        else if (!g_strv_contains(left_out, child) &&
                 !copy_except(child, child_copy, left_out, error))
            return FALSE;
        if (whole->len == MAX_COPY_ARGUMENTS && !copy_into(whole, copy, error))
            return FALSE;
    }
    return copy_into(whole, copy, error);
}

/* A plain mount would not do: the sandbox's user may have no right to read the folder. */
gboolean rootfs_copy_in(const Rootfs *rootfs, const char *source, const char *path,
                        const char *const *left_out, GError **error)
{
    g_autofree char *copy = g_build_filename(rootfs->root, path, NULL);
    g_autofree char *owner = g_strconcat("--reference=", rootfs->root, LAYOUT_OUTSIDE, NULL);
    return rootfs_make_mount_point(rootfs, path, TRUE, error) &&
           copy_except(source, copy, left_out, error) &&
           (geteuid() != 0 ||
            run_on_host((const char *const[]){"chown", "-hR", owner, "--", copy, NULL}, error));
}

gboolean rootfs_move(const Rootfs *rootfs, const char *from, const char *to, GError **error)
{
    const char *const paths[] = {from, to};
    g_auto(GStrv) names = g_new0(char *, G_N_ELEMENTS(paths) + 1);
    int fds[G_N_ELEMENTS(paths)];
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *parent = g_path_get_dirname(paths[i]);
        names[i] = g_path_get_basename(paths[i]);
        fds[i] = open_folder(rootfs, parent);
    }
    gboolean moved = renameat(fds[0], names[0], fds[1], names[1]) == 0;
    return close_after(fds[0], close_after(fds[1], moved)) ||
           error_set_errno(error, ERROR_RUN, "cannot move %s in the sandbox", from);
}

gboolean rootfs_make_folder(const Rootfs *rootfs, const char *path, GError **error)
{
    int fd = open_folder(rootfs, path);
    if (fd < 0 && errno == ENOSYS)
        return error_set(error, ERROR_RUN,
                         "the sandbox needs the system call openat2: Linux 5.6 or later, with no "
                         "filter that blocks it");
    if (fd < 0)
        return error_set_errno(error, ERROR_RUN, "cannot make the folder %s in the sandbox", path);
    return close_after(fd, TRUE);
}

static gboolean add_system_files(Rootfs *rootfs, GError **error)
{
    g_autofree char *passwd = g_strconcat(
        "root:x:0:0::/root:/bin/sh\n" ROOTFS_USER ":x:" ID ":" ID "::", rootfs->layout->home,
        ":/bin/bash\nnobody:x:65534:65534::/:/bin/false\n", NULL);
    const struct {
        const char *path;
        const char *text;
    } system_files[] = {
        {"/etc/passwd", passwd},
        {"/etc/group", "root:x:0:\n" ROOTFS_USER ":x:" ID ":\nnogroup:x:65534:\n"},
        {"/etc/hosts", "127.0.0.1 localhost " ROOTFS_HOST "\n::1 localhost\n"},
        {"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(system_files); i++) {
        const char *text = system_files[i].text;
        g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));
        if (!rootfs_write(rootfs, system_files[i].path, content, 0644, error))
            return FALSE;
    }
    const char *main_checkout = rootfs->layout->main_checkout;
    return rootfs_make_folder(rootfs, rootfs->layout->home, error) &&
           rootfs_make_folder(rootfs, rootfs->layout->workspace, error) &&
           (!main_checkout || rootfs_make_folder(rootfs, main_checkout, error)) &&
           rootfs_make_folder(rootfs, LAYOUT_OUTSIDE, error);
}

gboolean rootfs_is_noexec(const char *folder)
{
    struct statvfs mount;
    return statvfs(folder, &mount) == 0 && (mount.f_flag & ST_NOEXEC);
}

Rootfs *rootfs_new(const char *folder, const Layout *layout, GError **error)
{
    if (rootfs_is_noexec(folder)) {
        error_set(error, ERROR_RUN,
                  "%s is mounted noexec, so no hook or script could run in the sandbox; set TMPDIR "
                  "to a folder where programs may run",
                  g_get_tmp_dir());
        return NULL;
    }
    g_autoptr(Rootfs) rootfs = g_new0(Rootfs, 1);
    rootfs->layout = layout;
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    rootfs->root = g_build_filename(absolute, "rootfs-XXXXXX", NULL);
    rootfs->root_fd = g_mkdtemp(rootfs->root) ? open(rootfs->root, O_PATH | O_CLOEXEC) : -1;
    if (rootfs->root_fd < 0) {
        error_set_errno(error, ERROR_RUN, "cannot make a folder in %s", folder);
        return NULL;
    }
    return add_system_files(rootfs, error) ? g_steal_pointer(&rootfs) : NULL;
}

void rootfs_free(Rootfs *rootfs)
{
    if (!rootfs)
        return;
    if (rootfs->root_fd >= 0)
        close(rootfs->root_fd);
    g_free(rootfs->root);
    g_free(rootfs);
}

const char *rootfs_root(const Rootfs *rootfs)
{
    return rootfs->root;
}

const Layout *rootfs_layout(const Rootfs *rootfs)
{
    return rootfs->layout;
}

static gboolean write_all(int fd, GBytes *content)
{
    gsize left = 0;
    const char *data = g_bytes_get_data(content, &left);
    while (left > 0) {
        ssize_t len = write(fd, data, left);
        if (len < 0)
            return FALSE;
        data += len;
        left -= len;
    }
    return TRUE;
}

gboolean rootfs_write(Rootfs *rootfs, const char *path, GBytes *content, int mode, GError **error)
{
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    if (!layout_check_file(plain, error)) {
        g_prefix_error(error, "cannot put a file at %s: ", path);
        return FALSE;
    }
    g_autofree char *parent = g_path_get_dirname(plain);
    if (!rootfs_make_folder(rootfs, parent, error))
        return FALSE;
    /* O_NONBLOCK, lest a named pipe hold the open up. Truncating refuses all but a regular file. */
    int fd = open_inside(rootfs, plain, O_WRONLY | O_CREAT | O_NONBLOCK);
    if (fd >= 0 && close_after(fd, ftruncate(fd, 0) == 0 && write_all(fd, content) &&
                                       rootfs_give(fd) && fchmod(fd, mode) == 0))
        return TRUE;
    return error_set_errno(error, ERROR_RUN, "cannot write %s in the sandbox", path);
}

gboolean rootfs_link(Rootfs *rootfs, const char *path, const char *destination, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    int fd = open_folder(rootfs, parent);
    return (fd >= 0 && close_after(fd, symlinkat(destination, fd, name) == 0)) ||
           error_set_errno(error, ERROR_RUN, "cannot make the link %s in the sandbox", path);
}

static gboolean make_empty_file(const Rootfs *rootfs, const char *path)
{
    int fd = open_inside(rootfs, path, O_RDONLY | O_CREAT | O_NONBLOCK);
    return fd >= 0 && close_after(fd, rootfs_give(fd));
}

/* Bubblewrap would make it too, but before its release 0.12 it follows links to the host. */
gboolean rootfs_make_mount_point(const Rootfs *rootfs, const char *path, gboolean is_folder,
                                 GError **error)
{
    g_autofree char *folder = is_folder ? g_strdup(path) : g_path_get_dirname(path);
    if (!rootfs_make_folder(rootfs, folder, error))
        return FALSE;
    int fd = is_folder || make_empty_file(rootfs, path)
                 ? open_resolving(rootfs, path, O_PATH, RESOLVE_NO_SYMLINKS)
                 : -1;
    if (fd < 0 && errno == ELOOP)
        return error_set(error, ERROR_RUN, "cannot mount %s: a link in the sandbox is in the way",
                         path);
    return fd >= 0 ? close_after(fd, TRUE)
                   : error_set_errno(error, ERROR_RUN, "cannot mount %s", path);
}

gboolean rootfs_exists(const Rootfs *rootfs, const char *path)
{
    int fd = open_inside(rootfs, path, O_PATH | O_NOFOLLOW);
    return fd >= 0 && close_after(fd, TRUE);
}

/* `path_fd` is O_PATH, which does not wake whoever waits on a named pipe. */
static GBytes *read_regular(int path_fd)
{
    struct stat status;
    if (fstat(path_fd, &status) < 0 || !S_ISREG(status.st_mode) ||
        status.st_size > ROOTFS_MAX_READ_BYTES)
        return NULL;
    g_autofree char *name = g_strdup_printf("/proc/self/fd/%d", path_fd);
    char *data = NULL;
    gsize len = 0;
    return g_file_get_contents(name, &data, &len, NULL) ? g_bytes_new_take(data, len) : NULL;
}

GBytes *rootfs_read(const Rootfs *rootfs, const char *path)
{
    int fd = open_inside(rootfs, path, O_PATH);
    if (fd < 0)
        return NULL;
    GBytes *content = read_regular(fd);
    close(fd);
    return content;
}
