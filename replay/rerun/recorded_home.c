#include "replay/rerun/recorded_home.h"

#include <string.h>

#include "base/array.h"
#include "replay/rerun/name_map.h"
#include "report/writes.h"

static gboolean is_memory(const Target *target, const char *path)
{
    Folders folders = target_folders(target);
    ARRAY_EACH (const MemoryGlob, glob, target->profile->memory) {
        if (glob->tier != MEMORY_TIER_POLICY && g_str_has_prefix(glob->path, "~/") &&
            folders_match(&folders, glob->path, path))
            return TRUE;
    }
    return FALSE;
}

void recorded_home_write(Testbed *testbed, const EventStart *start)
{
    const Target *target = testbed->target;
    g_autoptr(NameMap) names = name_map_new(start, target->profile, target->layout);
    ARRAY_EACH (const EventFile, file, start->memory_files) {
        g_autofree char *path = file->path && file->text ? name_map_path(names, file->path) : NULL;
        if (!path || !is_memory(target, path) || rootfs_exists(testbed->rootfs, path))
            continue;
        char *text = name_map_rewrite(names, file->text);
        g_autoptr(GBytes) content = g_bytes_new_take(text, strlen(text));
        /* This fails only where the target has a file or a link in the way. */
        rootfs_write(testbed->rootfs, path, content, file->executable ? 0755 : 0644, NULL);
    }
}

GStrv recorded_home_list_stale(const Recording *recording)
{
    const EventStart *start = recording->start;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const EventFile, file, start->memory_files) {
        if (file->path)
            g_hash_table_add(known, (char *)file->path);
    }
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    ARRAY_EACH (const Event, event, start->target ? NULL : recording->events) {
        const EventMemoryWrite *write = &event->memory_write;
        if (event->kind != EVENT_MEMORY_WRITE || !write->path ||
            write->tier == MEMORY_TIER_POLICY || !g_hash_table_add(known, (char *)write->path) ||
            write->change == EVENT_CHANGE_CREATED)
            continue;
        g_autofree char *name = writes_without_folders(start, write->path);
        if (g_str_has_prefix(name, "~/") || g_path_is_absolute(name))
            g_strv_builder_add(paths, name);
    }
    return g_strv_builder_end(paths);
}
