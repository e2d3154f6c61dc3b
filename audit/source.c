#include "audit/source.h"

#include "policy/user_paths.h"

char *source_name_copy(const Target *target, const char *path)
{
    Folders folders = target_folders(target);
    return folders_shorten(&folders, path);
}

char *source_find(const Target *target, const char *path)
{
    const PolicyFile *file = policy_file_find(target->files, path);
    if (file && file->source)
        return g_strdup(file->source);
    g_autofree char *name = source_name_copy(target, path);
    g_autoptr(UserPaths) user = *path == '/' ? user_paths_find(target->profile, NULL) : NULL;
    return user ? user_paths_to_host(user, name) : g_steal_pointer(&name);
}

char *source_shorten(const char *path, const char *home)
{
    g_autofree char *here = g_get_current_dir();
    const char *below = *path == '/' ? folders_below(here, path) : path;
    const char *in_home = home && !below ? folders_below(g_get_home_dir(), path) : NULL;
    return in_home ? g_build_filename(home, in_home, NULL) : g_strdup(below ? below : path);
}
