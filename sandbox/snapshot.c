#include "sandbox/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/temp_folder.h"
#include "base/text.h"

#define MAX_DEPTH 64

/* A file, a link or a folder. */
typedef struct {
    struct stat status;
    GBytes *content;      /* of a file that was copied, or where a link leads */
    GHashTable *children; /* of a folder: Node by name */
} Node;

struct Snapshot {
    const Rootfs *rootfs;
    const char *const *spared;
    GHashTable *tops; /* Node by path */
    size_t bytes;
};

/* A name in an open folder. */
typedef struct {
    int folder_fd;
    const char *name;
    const char *path; /* as seen in the sandbox */
} Entry;

static void node_free(gpointer data)
{
    Node *node = data;
    g_clear_pointer(&node->content, g_bytes_unref);
    g_clear_pointer(&node->children, g_hash_table_unref);
    g_free(node);
}

static GHashTable *nodes_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, node_free);
}

static gboolean is_spared(const Snapshot *snapshot, const char *path)
{
    for (const char *const *glob = snapshot->spared; *glob; glob++) {
        if (fnmatch(*glob, path, FNM_PATHNAME) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean leads_to_spared(const Snapshot *snapshot, const char *path)
{
    for (const char *const *glob = snapshot->spared; *glob; glob++) {
        if (text_path_is_within(*glob, path))
            return TRUE;
    }
    return FALSE;
}

static int open_entry(Entry entry, int flags)
{
    return openat(entry.folder_fd, entry.name, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
}

static GStrv list_names(int fd)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_strv_builder_add(names, name);
    return g_strv_builder_end(names);
}

/* Of a regular file or a link; NULL if it cannot be read. */
static GBytes *read_content(Entry entry, const struct stat *status)
{
    g_autofree char *data = g_malloc(status->st_size + 1);
    int fd = S_ISREG(status->st_mode) ? open_entry(entry, O_RDONLY) : -1;
    ssize_t len = fd >= 0 ? read(fd, data, status->st_size)
                          : readlinkat(entry.folder_fd, entry.name, data, status->st_size);
    if (fd >= 0)
        close(fd);
    if (len != status->st_size)
        return NULL;
    data[len] = '\0';
    return g_bytes_new_take(g_steal_pointer(&data), len);
}

static void copy_folder(Snapshot *snapshot, Node *node, int fd, const char *path, int depth)
{
    node->children = nodes_new();
    g_auto(GStrv) names = list_names(fd);
    for (char **name = names; *name; name++) {
        g_autofree char *child_path = g_build_filename(path, *name, NULL);
        Entry entry = {fd, *name, child_path};
        struct stat status;
        if (is_spared(snapshot, child_path) || fstatat(fd, *name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        Node *child = g_new0(Node, 1);
        child->status = status;
        g_hash_table_insert(node->children, g_strdup(*name), child);
        int child_fd = depth < MAX_DEPTH && S_ISDIR(status.st_mode)
                           ? open_entry(entry, O_RDONLY | O_DIRECTORY)
                           : -1;
        if (child_fd >= 0) {
            copy_folder(snapshot, child, child_fd, child_path, depth + 1);
            close(child_fd);
        } else if (!S_ISDIR(status.st_mode) &&
                   snapshot->bytes + status.st_size <= SNAPSHOT_MAX_BYTES) {
            child->content = read_content(entry, &status);
            snapshot->bytes += status.st_size;
        }
    }
}

Snapshot *snapshot_take(const Rootfs *rootfs, const char *const *spared, GError **error)
{
    Snapshot *snapshot = g_new(Snapshot, 1);
    *snapshot = (Snapshot){.rootfs = rootfs, .spared = spared, .tops = nodes_new()};
    g_auto(GStrv) tops = layout_writable_folders(rootfs_layout(rootfs));
    for (char **top = tops; *top; top++) {
        int fd = rootfs_open_folder(rootfs, *top);
        if (fd < 0) {
            error_set_errno(error, ERROR_RUN, "cannot read %s in the sandbox", *top);
            snapshot_free(snapshot);
            return NULL;
        }
        Node *node = g_new0(Node, 1);
        copy_folder(snapshot, node, fd, *top, 0);
        close(fd);
        g_hash_table_insert(snapshot->tops, g_strdup(*top), node);
    }
    return snapshot;
}

void snapshot_free(Snapshot *snapshot)
{
    if (!snapshot)
        return;
    g_hash_table_unref(snapshot->tops);
    g_free(snapshot);
}

static gboolean remove_entry(Entry entry)
{
    if (unlinkat(entry.folder_fd, entry.name, 0) == 0 || errno == ENOENT)
        return TRUE;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/%s", entry.folder_fd, entry.name);
    return temp_folder_remove(path, NULL);
}

static gboolean is_unchanged(Entry entry, const Node *node, const struct stat *now)
{
    if (S_ISDIR(node->status.st_mode))
        return S_ISDIR(now->st_mode);
    if (now->st_mode != node->status.st_mode || now->st_size != node->status.st_size)
        return FALSE;
    if (!node->content)
        return memcmp(&now->st_mtim, &node->status.st_mtim, sizeof now->st_mtim) == 0;
    g_autoptr(GBytes) content = read_content(entry, now);
    return content && g_bytes_equal(content, node->content);
}

static gboolean make_entry(Entry entry, const Node *node)
{
    if (node->children)
        return mkdirat(entry.folder_fd, entry.name, 0700) == 0;
    gsize len = 0;
    const char *data = node->content ? g_bytes_get_data(node->content, &len) : NULL;
    if (S_ISLNK(node->status.st_mode))
        return data && symlinkat(data, entry.folder_fd, entry.name) == 0;
    int fd = node->content ? open_entry(entry, O_WRONLY | O_CREAT | O_EXCL) : -1;
    if (fd < 0)
        return FALSE;
    gboolean made = write(fd, data, len) == (ssize_t)len && rootfs_give(fd) &&
                    fchmod(fd, node->status.st_mode & ALLPERMS) == 0;
    close(fd);
    return made;
}

/* A harness's own working folder stays the old one when another of that name takes its place. */
static gboolean must_stay(const Snapshot *snapshot, const char *path)
{
    const Layout *layout = rootfs_layout(snapshot->rootfs);
    return text_path_is_within(layout->workspace, path) || text_path_is_within(layout->home, path);
}

static gboolean restore_folder(const Snapshot *snapshot, const Node *node, int fd, const char *path,
                               GPtrArray *changed, GError **error);

/* `node` is NULL for what was not there. */
static gboolean restore_entry(const Snapshot *snapshot, Entry entry, const Node *node,
                              GPtrArray *changed, GError **error)
{
    struct stat now = {0};
    gboolean exists = fstatat(entry.folder_fd, entry.name, &now, AT_SYMLINK_NOFOLLOW) == 0;
    if (!node && leads_to_spared(snapshot, entry.path))
        return TRUE;
    if (node && must_stay(snapshot, entry.path) && now.st_ino != node->status.st_ino)
        return error_set(error, ERROR_RUN, "%s was removed", entry.path);
    if (!node || !exists || !is_unchanged(entry, node, &now)) {
        g_ptr_array_add(changed, g_strdup(entry.path));
        if (!remove_entry(entry) || (node && !make_entry(entry, node)))
            return error_set(error, ERROR_RUN, "cannot put %s back as it was", entry.path);
    }
    if (!node || !node->children)
        return TRUE;
    int fd = open_entry(entry, O_RDONLY | O_DIRECTORY);
    if (fd < 0)
        return error_set_errno(error, ERROR_RUN, "cannot open %s", entry.path);
    if (now.st_mode != node->status.st_mode && rootfs_give(fd))
        fchmod(fd, node->status.st_mode & ALLPERMS);
    gboolean restored = restore_folder(snapshot, node, fd, entry.path, changed, error);
    close(fd);
    return restored;
}

static gboolean restore_folder(const Snapshot *snapshot, const Node *node, int fd, const char *path,
                               GPtrArray *changed, GError **error)
{
    g_auto(GStrv) present = list_names(fd);
    g_autoptr(GList) names = g_hash_table_get_keys(node->children);
    for (char **name = present; *name; name++) {
        if (!g_hash_table_contains(node->children, *name))
            names = g_list_prepend(names, *name);
    }
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *child = g_build_filename(path, name->data, NULL);
        if (!is_spared(snapshot, child) &&
            !restore_entry(snapshot, (Entry){fd, name->data, child},
                           g_hash_table_lookup(node->children, name->data), changed, error))
            return FALSE;
    }
    return TRUE;
}

gboolean snapshot_restore(const Snapshot *snapshot, GPtrArray *changed, GError **error)
{
    g_autoptr(GList) tops = g_hash_table_get_keys(snapshot->tops);
    for (const GList *top = tops; top; top = top->next) {
        int fd = rootfs_open_folder(snapshot->rootfs, top->data);
        if (fd < 0)
            return error_set_errno(error, ERROR_RUN, "cannot open %s", (char *)top->data);
        gboolean restored = restore_folder(snapshot, g_hash_table_lookup(snapshot->tops, top->data),
                                           fd, top->data, changed, error);
        close(fd);
        if (!restored)
            return FALSE;
    }
    return TRUE;
}
