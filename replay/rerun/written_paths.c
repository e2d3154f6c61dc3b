#include "replay/rerun/written_paths.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"

gboolean written_path_stays_inside(const char *path)
{
    return path && *path && !pattern_match("\\A/|(\\A|/)\\.\\.?(/|\\z)", path);
}

/* Adds to `list` those of `paths` that are not yet in `seen`. */
static void add_new(GPtrArray *list, const char *const *paths, GHashTable *seen)
{
    for (; paths && *paths; paths++) {
        if (written_path_stays_inside(*paths) && g_hash_table_add(seen, (char *)*paths))
            g_ptr_array_add(list, (char *)*paths);
    }
}

/* The first mention of a path counts. Within one event, a folder is deleted before it is made. */
WrittenPaths written_paths_read(const Recording *recording)
{
    WrittenPaths paths = {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) deleted = g_hash_table_new(g_str_hash, g_str_equal);
    /* A run on a target starts from its scenario. */
    ARRAY_EACH (const Event, event, recording->start->target ? NULL : recording->events) {
        if (event->kind != EVENT_FILES)
            continue;
        add_new(paths.deleted, event->files.deleted, deleted);
        /* An older trace does not tell a new file from one that was there. */
        const char *const *unsure = event->files.created ? NULL : event->files.changed;
        for (; unsure && *unsure; unsure++)
            g_hash_table_add(seen, (char *)*unsure);
        add_new(paths.changed, event->files.deleted, seen);
        add_new(paths.created, event->files.created, seen);
        add_new(paths.changed, event->files.changed, seen);
    }
    return paths;
}

void written_paths_clear(WrittenPaths *paths)
{
    g_ptr_array_unref(paths->created);
    g_ptr_array_unref(paths->changed);
    g_ptr_array_unref(paths->deleted);
}

gboolean written_paths_has_call(const Recording *recording, const char *pattern)
{
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        ARRAY_EACH (const WireCall, call, exchange->turn ? exchange->turn->calls : NULL) {
            if (pattern_match(pattern, call->arguments))
                return TRUE;
        }
    }
    return FALSE;
}

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* From each folder below `subfolder` that leads to one of `paths`, to the set of those in it. */
static GHashTable *group_by_folder(const GPtrArray *paths, const char *subfolder)
{
    GHashTable *folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    ARRAY_EACH (const char, path, paths) {
        for (const char *slash = path; (slash = strchr(slash + 1, '/')) && slash[1];) {
            g_autofree char *start = g_strndup(path, slash - path);
            g_autofree char *folder = g_build_filename(subfolder, start, NULL);
            if (!g_hash_table_contains(folders, folder))
                g_hash_table_insert(folders, g_strdup(folder), new_set());
            g_hash_table_add(g_hash_table_lookup(folders, folder), g_strdup(slash + 1));
        }
    }
    return folders;
}

static gboolean is_in_set(gpointer key, gpointer value, gpointer set)
{
    return g_hash_table_contains(set, key);
}

static char *escape_name(const char *folder)
{
    g_autofree char *name = g_path_get_basename(folder);
    return g_regex_escape_string(name, -1);
}

/* Where a call also renamed the files, only its words tell. `created` is of group_by_folder. */
static gboolean is_moved_by_call(const Recording *recording, GHashTable *created, const char *from,
                                 const char *to)
{
    g_autofree char *name = g_path_get_basename(from);
    g_autofree char *inside = g_build_filename(to, name, NULL);
    g_autofree char *source = escape_name(from);
    g_autofree char *destination = escape_name(to);
    g_autofree char *pattern = g_strdup_printf(
        "\\bmv\\s+(-\\S+\\s+)*(\\S*/)?%s/?\\s+(\\S*/)?%s/?(?![\\w/.-])", source, destination);
    return !g_hash_table_contains(created, inside) && written_paths_has_call(recording, pattern);
}

/* A folder keeps its age when it is renamed. `gone` has the folders that lost their files and are
 * no longer there, as group_by_folder gives them. */
static gboolean may_be_renamed(const Recording *recording, GHashTable *created, GHashTable *gone,
                               const char *folder)
{
    GHashTableIter iter;
    gpointer from = NULL;
    gpointer lost = NULL;
    for (g_hash_table_iter_init(&iter, gone); g_hash_table_iter_next(&iter, &from, &lost);) {
        if (g_hash_table_find(g_hash_table_lookup(created, folder), is_in_set, lost) ||
            is_moved_by_call(recording, created, from, folder))
            return TRUE;
    }
    return FALSE;
}

static int compare_backwards(gconstpointer left, gconstpointer right)
{
    return strcmp(right, left);
}

/* A trace does not say whether the folder of a new file was new too, so its age today decides. */
WrittenFolders written_folders_find(const Recording *recording, const WrittenPaths *written,
                                    const char *subfolder, GHashTable *older)
{
    WrittenFolders folders = {g_ptr_array_new_with_free_func(g_free),
                              g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) created = group_by_folder(written->created, subfolder);
    g_autoptr(GHashTable) gone = group_by_folder(written->deleted, subfolder);
    if (older)
        g_hash_table_foreach_remove(gone, is_in_set, older);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(created), compare_backwards);
    for (const GList *name = names; name; name = name->next) {
        gboolean is_old = older && g_hash_table_contains(older, name->data) &&
                          !may_be_renamed(recording, created, gone, name->data);
        g_ptr_array_add(is_old ? folders.old : folders.made, g_strdup(name->data));
    }
    return folders;
}

void written_folders_clear(WrittenFolders *folders)
{
    g_ptr_array_unref(folders->old);
    g_ptr_array_unref(folders->made);
}
