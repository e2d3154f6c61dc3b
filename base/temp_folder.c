/* Each temporary folder holds an owner file with the folder's own name in it. That tells it from a
 * folder that only looks like one, or is a copy. Its maker locks the file before writing the name,
 * and the kernel drops the lock however the process ends. The file is the last thing to be removed.
 */
#include "base/temp_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define NAME_PREFIX "gatepost-"
#define NAME_TEMPLATE NAME_PREFIX "XXXXXX"
#define OWNER_FILE ".gatepost-owner"

/* From each folder that this process made to its locked owner file; NULL before the first. */
static GHashTable *owner_fds;

/* Removal moves each deeper folder up to the top, so it needs no more than two open at a time. */
typedef struct {
    int top_fd;
    guint moved;
} Removal;

typedef gboolean FolderHandler(Removal *removal, int parent_fd, const char *name);

static DIR *open_listing(int parent_fd, const char *name)
{
    int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? NULL : fdopendir(fd);
}

/* Unlinks what is in a folder, but for the folders, which go to `handle`. */
static gboolean clear(Removal *removal, int parent_fd, const char *name, FolderHandler *handle)
{
    DIR *listing = open_listing(parent_fd, name);
    if (!listing)
        return FALSE;
    gboolean cleared = TRUE;
    gboolean is_top = g_str_equal(name, ".");
    int fd = dirfd(listing);
    for (const struct dirent *entry; cleared && (entry = readdir(listing));) {
        const char *child = entry->d_name;
        gboolean is_last = is_top && g_str_equal(child, OWNER_FILE);
        if (g_str_equal(child, ".") || g_str_equal(child, "..") || is_last ||
            unlinkat(fd, child, 0) == 0)
            continue;
        cleared =
            errno == EISDIR && fchmodat(fd, child, 0700, 0) == 0 && handle(removal, fd, child);
    }
    int saved = errno;
    closedir(listing);
    errno = saved;
    return cleared;
}

static gboolean move_to_top(Removal *removal, int parent_fd, const char *name)
{
    g_autofree char *fresh = g_uuid_string_random();
    removal->moved++;
    return renameat(parent_fd, name, removal->top_fd, fresh) == 0;
}

static gboolean dissolve(Removal *removal, int parent_fd, const char *name)
{
    return clear(removal, parent_fd, name, move_to_top) &&
           unlinkat(parent_fd, name, AT_REMOVEDIR) == 0;
}

static gboolean empty_folder(int fd)
{
    Removal removal = {.top_fd = fd};
    do {
        removal.moved = 0;
        if (!clear(&removal, fd, ".", dissolve))
            return FALSE;
    } while (removal.moved > 0);
    return unlinkat(fd, OWNER_FILE, 0) == 0 || errno == ENOENT;
}

gboolean temp_folder_remove(const char *folder, GError **error)
{
    int fd = open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    gboolean emptied = fd < 0 ? errno == ENOENT : chmod(folder, 0700) == 0 && empty_folder(fd);
    if (!emptied)
        error_set_errno(error, ERROR_RUN, "cannot remove %s", folder);
    /* On NFS, a deleted file stays in its folder for as long as it is open. */
    if (owner_fds)
        g_hash_table_remove(owner_fds, folder);
    if (fd < 0)
        return emptied;
    close(fd);
    return emptied &&
           (rmdir(folder) == 0 || error_set_errno(error, ERROR_RUN, "cannot remove %s", folder));
}

static void remove_if_abandoned(const char *name)
{
    g_autofree char *folder = g_build_filename(g_get_tmp_dir(), name, NULL);
    g_autofree char *owner = g_build_filename(folder, OWNER_FILE, NULL);
    struct stat status;
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return;
    int fd = open(owner, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return;
    char written[sizeof NAME_TEMPLATE + 1] = "";
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 && read(fd, written, sizeof written - 1) > 0 &&
        strcmp(written, name) == 0)
        temp_folder_remove(folder, NULL);
    close(fd);
}

static void remove_abandoned(void)
{
    g_autoptr(GDir) listing = g_dir_open(g_get_tmp_dir(), 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_prefix(name, NAME_PREFIX))
            remove_if_abandoned(name);
    }
}

static void close_owner(gpointer fd)
{
    close(GPOINTER_TO_INT(fd));
}

/* Where files cannot be locked the name is left out, so nobody takes the folder for abandoned. */
static gboolean mark_as_owned(const char *folder)
{
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *owner = g_build_filename(folder, OWNER_FILE, NULL);
    int fd = open(owner, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return FALSE;
    g_hash_table_insert(owner_fds, g_strdup(folder), GINT_TO_POINTER(fd));
    return TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) != 0 || write(fd, name, strlen(name)) > 0;
}

char *temp_folder_new(GError **error)
{
    if (!owner_fds) {
        owner_fds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_owner);
        remove_abandoned();
    }
    g_autofree char *folder = g_build_filename(g_get_tmp_dir(), NAME_TEMPLATE, NULL);
    gboolean made = g_mkdtemp(folder) != NULL;
    if (made && mark_as_owned(folder))
        return g_steal_pointer(&folder);
    error_set_errno(error, ERROR_RUN, "cannot make a folder in %s", g_get_tmp_dir());
    if (made)
        temp_folder_remove(folder, NULL);
    return NULL;
}
