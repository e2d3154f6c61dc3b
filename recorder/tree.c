/* Changes are found by listing a folder again. In a large tree, inotify says which folders need it;
 * a folder without a watch is listed at every look, so inotify's absence or limits cost only time.
 */
#include "recorder/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Listing this many costs less than setting up and closing inotify. */
#define MAX_UNWATCHED_ENTRIES 1000
#define MAX_LINK_DEPTH 2
#define MAX_OPEN_TRIES 1000
#define BLIND "memory writes and changes to files are not recorded: "
#define WATCHED_EVENTS (IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE)

typedef struct {
    GList link; /* in the tree's `folders` */
    char *path;
    GHashTable *entries; /* name to Entry */
    int watch;           /* or -1 */
    int link_depth;      /* how many links lead here */
    gboolean stale;
    gboolean is_new; /* it appeared during this look */
} Folder;

typedef struct {
    guint64 stamp; /* changes with a file's content, and with a folder's identity */
    Folder *folder;
    GBytes *content;
    guint look; /* the last one that saw it */
    guint8 interest;
    guint8 is_folder;
    guint8 followed; /* it was a link in the first picture, and stands for what that leads to */
} Entry;

struct Tree {
    int root_fd;
    int inotify_fd;
    TreeFilter filter;
    void *context;
    GQueue folders; /* breadth first, so a limit cuts off the deepest */
    GPtrArray *tops;
    GHashTable *watches; /* watch to Folder */
    guint entries;
    size_t kept_bytes;
    gboolean partial;
    char *blindness; /* why nothing at all can be opened, or NULL */
    char *failure;   /* the first of this look, or NULL */
    guint look;
    gint64 until_us;
    GPtrArray *changes; /* NULL during the first picture */
};

static int open_in_root(const Tree *tree, const char *path, int flags)
{
    struct open_how how = {.flags = flags | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    /* A rename anywhere on the machine makes the kernel give up on a path that holds "..". */
    for (int tries = 1;; tries++) {
        int fd = (int)syscall(SYS_openat2, tree->root_fd, path, &how, sizeof how);
        if (fd >= 0 || errno != EAGAIN || tries == MAX_OPEN_TRIES)
            return fd;
    }
}

/* Takes errno after `folder`, or a name in it, could not be read. Returns FALSE if it only says
 * that the thing has gone. Otherwise the folder is tried again at the next look. */
static gboolean note_failure(Tree *tree, Folder *folder)
{
    if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)
        return FALSE;
    folder->stale = TRUE;
    if (!tree->failure)
        tree->failure = g_strdup_printf("changes in %s are not recorded: it cannot be read (%s)",
                                        folder->path, g_strerror(errno));
    return TRUE;
}

static gboolean stat_in_root(const Tree *tree, const char *path, struct stat *info)
{
    int fd = open_in_root(tree, path, O_PATH);
    if (fd < 0)
        return FALSE;
    gboolean known = fstat(fd, info) == 0;
    close(fd);
    return known;
}

static gint64 changed_us(const struct stat *info)
{
    return info->st_ctim.tv_sec * G_USEC_PER_SEC + info->st_ctim.tv_nsec / 1000;
}

/* A time in the future comes from another machine's clock, and says nothing. */
static gboolean is_too_new(const Tree *tree, const struct stat *info)
{
    return changed_us(info) > tree->until_us && changed_us(info) <= g_get_real_time();
}

static guint64 stamp_of(const struct stat *info)
{
    guint64 parts[] = {info->st_size, info->st_ctim.tv_sec, info->st_ctim.tv_nsec, info->st_mode};
    guint64 stamp = info->st_ino;
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && !S_ISDIR(info->st_mode); i++)
        stamp = stamp * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) + parts[i];
    return stamp;
}

static GBytes *read_file(const Tree *tree, const char *path, size_t size)
{
    int fd = open_in_root(tree, path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return NULL;
    g_autofree char *data = g_malloc(size + 1);
    ssize_t len = read(fd, data, size);
    close(fd);
    return len < 0 ? NULL : g_bytes_new_take(g_steal_pointer(&data), len);
}

/* A link made during the run is shown as a link: it could lead to any of the user's secrets. */
static GBytes *describe_link(int folder_fd, const char *name)
{
    char target[PATH_MAX];
    ssize_t len = readlinkat(folder_fd, name, target, sizeof target);
    char *text = g_strdup_printf("(a link to %.*s)\n", (int)MAX(len, 0), target);
    return g_bytes_new_take(text, strlen(text));
}

static void set_content(Tree *tree, Entry *entry, GBytes *content /* taken */)
{
    tree->kept_bytes -= entry->content ? g_bytes_get_size(entry->content) : 0;
    tree->kept_bytes += content ? g_bytes_get_size(content) : 0;
    g_clear_pointer(&entry->content, g_bytes_unref);
    entry->content = content;
}

static void change_free(TreeChange *change)
{
    g_free(change->path);
    g_clear_pointer(&change->before, g_bytes_unref);
    g_clear_pointer(&change->after, g_bytes_unref);
    g_free(change);
}

/* `entry` is NULL for a new folder, and still has its old content. */
static void report(Tree *tree, const char *path, TreeChangeKind kind, const Entry *entry,
                   GBytes *after)
{
    if (!tree->changes)
        return;
    gboolean is_folder = !entry || entry->is_folder;
    TreeChange *change = g_new0(TreeChange, 1);
    change->path = g_strconcat(path, is_folder ? "/" : "", NULL);
    change->kind = kind;
    change->kept = !is_folder && entry->interest == TREE_KEEP;
    change->before = entry && entry->content ? g_bytes_ref(entry->content) : NULL;
    change->after = after ? g_bytes_ref(after) : NULL;
    g_ptr_array_add(tree->changes, change);
}

static Folder *add_folder(Tree *tree, const char *path, int link_depth)
{
    Folder *folder = g_new0(Folder, 1);
    folder->link.data = folder;
    folder->path = g_strdup(path);
    folder->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    folder->watch = -1;
    folder->link_depth = link_depth;
    g_queue_push_tail_link(&tree->folders, &folder->link);
    return folder;
}

static void forget_entry(Tree *tree, const char *path, Entry *entry);

static void remove_folder(Tree *tree, Folder *folder)
{
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, folder->entries);
    for (void *name, *entry; g_hash_table_iter_next(&entries, &name, &entry);) {
        g_autofree char *path = g_build_filename(folder->path, name, NULL);
        forget_entry(tree, path, entry);
    }
    if (g_hash_table_remove(tree->watches, GINT_TO_POINTER(folder->watch)) && tree->changes)
        inotify_rm_watch(tree->inotify_fd, folder->watch);
    g_queue_unlink(&tree->folders, &folder->link);
    g_hash_table_unref(folder->entries);
    g_free(folder->path);
    g_free(folder);
}

/* Its folder's table still has to drop it. */
static void forget_entry(Tree *tree, const char *path, Entry *entry)
{
    if (!entry->folder || g_hash_table_size(entry->folder->entries) == 0)
        report(tree, path, TREE_DELETED, entry, NULL);
    if (entry->folder)
        remove_folder(tree, entry->folder);
    set_content(tree, entry, NULL);
    tree->entries--;
}

/* One name in a folder that is being listed. */
typedef struct {
    Folder *folder;
    int folder_fd;
    const char *name;
    const char *path;
    struct stat info;
    gboolean followed;
} ListedEntry;

static void update_file(Tree *tree, const ListedEntry *seen, Entry *entry, TreeChangeKind kind)
{
    GBytes *content = NULL;
    if (entry->interest == TREE_KEEP && S_ISLNK(seen->info.st_mode))
        content = describe_link(seen->folder_fd, seen->name);
    else if (entry->interest == TREE_KEEP && S_ISREG(seen->info.st_mode) &&
             seen->info.st_size <= TREE_MAX_FILE_BYTES && tree->kept_bytes < TREE_MAX_KEPT_BYTES)
        content = read_file(tree, seen->path, seen->info.st_size);
    report(tree, seen->path, kind, entry, content);
    set_content(tree, entry, content);
    entry->stamp = stamp_of(&seen->info);
}

static gboolean within_limit(Tree *tree, TreeInterest interest, guint count, guint limit)
{
    gboolean within = count < (interest == TREE_KEEP ? 2 * limit : limit);
    tree->partial |= !within;
    return within;
}

static void add_entry(Tree *tree, const ListedEntry *seen)
{
    gboolean is_folder = S_ISDIR(seen->info.st_mode);
    TreeInterest interest = tree->filter(tree->context, seen->path, is_folder);
    if (interest == TREE_SKIP || !within_limit(tree, interest, tree->entries, TREE_MAX_ENTRIES))
        return;
    Entry *entry = g_new0(Entry, 1);
    *entry = (Entry){.stamp = stamp_of(&seen->info),
                     .look = tree->look,
                     .interest = interest,
                     .is_folder = is_folder,
                     .followed = seen->followed};
    g_hash_table_insert(seen->folder->entries, g_strdup(seen->name), entry);
    tree->entries++;
    if (!is_folder) {
        update_file(tree, seen, entry, TREE_CREATED);
    } else if (interest != TREE_NAME &&
               within_limit(tree, interest, tree->folders.length, TREE_MAX_FOLDERS)) {
        entry->folder = add_folder(tree, seen->path, seen->folder->link_depth + seen->followed);
        entry->folder->is_new = TRUE;
    } else {
        report(tree, seen->path, TREE_CREATED, entry, NULL);
    }
}

/* People keep their rules in a folder of dotfiles, and link to it. */
static void follow_link(Tree *tree, ListedEntry *seen, const Entry *entry)
{
    struct stat target;
    if ((tree->changes && !(entry && entry->followed)) ||
        seen->folder->link_depth >= MAX_LINK_DEPTH || !stat_in_root(tree, seen->path, &target) ||
        tree->filter(tree->context, seen->path, S_ISDIR(target.st_mode)) != TREE_KEEP)
        return;
    seen->info = target;
    seen->followed = TRUE;
    /* The watch on this folder does not see what happens at the other end. */
    seen->folder->stale = TRUE;
}

static void check_name(Tree *tree, ListedEntry *seen)
{
    Entry *entry = g_hash_table_lookup(seen->folder->entries, seen->name);
    if (fstatat(seen->folder_fd, seen->name, &seen->info, AT_SYMLINK_NOFOLLOW) != 0) {
        /* What cannot be examined has not been deleted. */
        if (note_failure(tree, seen->folder) && entry)
            entry->look = tree->look;
        return;
    }
    if (S_ISLNK(seen->info.st_mode))
        follow_link(tree, seen, entry);
    gboolean is_folder = S_ISDIR(seen->info.st_mode);
    if (entry)
        entry->look = tree->look;
    if (entry && entry->stamp == stamp_of(&seen->info))
        return;
    if (is_too_new(tree, &seen->info)) {
        seen->folder->stale = TRUE;
    } else if (entry && !entry->is_folder && !is_folder) {
        update_file(tree, seen, entry, TREE_MODIFIED);
    } else {
        if (entry)
            forget_entry(tree, seen->path, entry);
        g_hash_table_remove(seen->folder->entries, seen->name);
        add_entry(tree, seen);
    }
}

static void forget_missing(Tree *tree, Folder *folder, int fd)
{
    struct stat info;
    gboolean too_new = fstat(fd, &info) == 0 && is_too_new(tree, &info);
    folder->stale |= too_new;
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, folder->entries);
    for (void *name, *entry; !too_new && g_hash_table_iter_next(&entries, &name, &entry);) {
        if (((Entry *)entry)->look == tree->look)
            continue;
        g_autofree char *path = g_build_filename(folder->path, name, NULL);
        forget_entry(tree, path, entry);
        g_hash_table_iter_remove(&entries);
    }
}

static void watch_folder(Tree *tree, Folder *folder, int fd)
{
    if (tree->inotify_fd < 0)
        tree->inotify_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    folder->watch = inotify_add_watch(tree->inotify_fd, path, WATCHED_EVENTS | IN_MASK_CREATE);
    if (folder->watch >= 0)
        g_hash_table_insert(tree->watches, GINT_TO_POINTER(folder->watch), folder);
}

/* At the end, errno is 0 unless the listing broke off. */
static const struct dirent *next_item(DIR *listing)
{
    errno = 0;
    return readdir(listing);
}

static void list_folder(Tree *tree, Folder *folder)
{
    int fd = open_in_root(tree, folder->path, O_RDONLY | O_DIRECTORY);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing) {
        note_failure(tree, folder);
        if (fd >= 0)
            close(fd);
        return;
    }
    if (folder->watch < 0 && tree->entries > MAX_UNWATCHED_ENTRIES)
        watch_folder(tree, folder, fd);
    folder->stale = FALSE;
    g_autoptr(GString) path = g_string_new(folder->path);
    size_t folder_len = strcmp(folder->path, "/") == 0 ? 0 : path->len;
    for (const struct dirent *item; (item = next_item(listing));) {
        if (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0)
            continue;
        g_string_append(g_string_append_c(g_string_truncate(path, folder_len), '/'), item->d_name);
        check_name(tree, &(ListedEntry){folder, fd, item->d_name, path->str, .followed = FALSE});
    }
    if (errno == 0 || !note_failure(tree, folder))
        forget_missing(tree, folder, fd);
    closedir(listing);
    if (folder->is_new && g_hash_table_size(folder->entries) == 0 && !folder->stale)
        report(tree, folder->path, TREE_CREATED, NULL, NULL);
    folder->is_new = FALSE;
}

/* Returns whether events were lost. */
static gboolean read_events(Tree *tree)
{
    gboolean lost = FALSE;
    _Alignas(struct inotify_event) char buffer[16384];
    for (ssize_t len; (len = read(tree->inotify_fd, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + len;) {
            const struct inotify_event *event = (const void *)at;
            at += sizeof *event + event->len;
            lost |= (event->mask & IN_Q_OVERFLOW) != 0;
            Folder *folder = g_hash_table_lookup(tree->watches, GINT_TO_POINTER(event->wd));
            if (!folder)
                continue;
            folder->stale = TRUE;
            if (event->mask & IN_IGNORED) {
                g_hash_table_remove(tree->watches, GINT_TO_POINTER(event->wd));
                folder->watch = -1;
            }
        }
    }
    return lost;
}

static void list_stale_folders(Tree *tree, gint64 until_us)
{
    if (tree->blindness)
        return;
    g_clear_pointer(&tree->failure, g_free);
    gboolean all = tree->inotify_fd >= 0 && read_events(tree);
    tree->look++;
    tree->until_us = until_us;
    /* Listing a folder adds and removes only folders that come after it. */
    for (GList *link = tree->folders.head; link; link = link->next) {
        Folder *folder = link->data;
        if (all || folder->stale || folder->watch < 0)
            list_folder(tree, folder);
    }
}

static void open_root(Tree *tree, const char *root)
{
    tree->root_fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat info;
    if (tree->root_fd < 0)
        tree->blindness = g_strdup_printf(BLIND "cannot open %s (%s)", root, g_strerror(errno));
    else if (!stat_in_root(tree, "/", &info))
        tree->blindness = g_strdup_printf(BLIND "openat2 failed (%s); it needs Linux 5.6 or later, "
                                                "and no seccomp filter that blocks it",
                                          g_strerror(errno));
}

Tree *tree_new(const char *root, const GPtrArray *tops, TreeFilter filter, void *context)
{
    Tree *tree = g_new0(Tree, 1);
    open_root(tree, root);
    tree->inotify_fd = -1;
    tree->filter = filter;
    tree->context = context;
    tree->tops = g_ptr_array_new();
    tree->watches = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < tops->len; i++)
        g_ptr_array_add(tree->tops, add_folder(tree, tops->pdata[i], 0));
    list_stale_folders(tree, G_MAXINT64);
    return tree;
}

void tree_free(Tree *tree)
{
    for (guint i = 0; i < tree->tops->len; i++)
        remove_folder(tree, tree->tops->pdata[i]);
    g_ptr_array_unref(tree->tops);
    g_hash_table_unref(tree->watches);
    close(tree->inotify_fd);
    close(tree->root_fd);
    g_free(tree->blindness);
    g_free(tree->failure);
    g_free(tree);
}

static int compare_changes(const void *left, const void *right)
{
    return strcmp((*(TreeChange *const *)left)->path, (*(TreeChange *const *)right)->path);
}

GPtrArray *tree_look(Tree *tree, gint64 until_us)
{
    tree->changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
    list_stale_folders(tree, until_us);
    g_ptr_array_sort(tree->changes, compare_changes);
    return g_steal_pointer(&tree->changes);
}

GBytes *tree_read(const Tree *tree, const char *path, size_t max_bytes, mode_t *mode)
{
    int fd = open_in_root(tree, path, O_PATH | O_NOFOLLOW);
    if (fd < 0)
        return NULL;
    struct stat info = {0};
    GBytes *content = NULL;
    if (fstat(fd, &info) == 0 && S_ISLNK(info.st_mode))
        content = describe_link(fd, "");
    else if (S_ISREG(info.st_mode) && (size_t)info.st_size <= max_bytes)
        content = read_file(tree, path, info.st_size);
    *mode = S_ISREG(info.st_mode) ? info.st_mode : 0;
    close(fd);
    return content;
}

const char *tree_failure(const Tree *tree)
{
    return tree->blindness ? tree->blindness : tree->failure;
}

gboolean tree_is_partial(const Tree *tree)
{
    return tree->partial;
}
