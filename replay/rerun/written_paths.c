#include "replay/rerun/written_paths.h"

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
