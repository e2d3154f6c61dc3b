#include "policy/folders.h"

#include <string.h>

const char *folders_below(const char *folder, const char *path)
{
    size_t len = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(folder, path, len) == 0 && path[len] == '/' ? path + len + 1 : NULL;
}

char *folders_shorten(const Folders *folders, const char *path)
{
    const char *in_workspace = folders_below(folders->workspace, path);
    const char *in_home = folders_below(folders->home, path);
    if (in_workspace)
        return g_strdup(in_workspace);
    return in_home ? g_strconcat("~/", in_home, NULL) : g_strdup(path);
}

char *folders_expand(const Folders *folders, const char *written)
{
    if (*written == '/')
        return g_strdup(written);
    if (g_str_has_prefix(written, "~/"))
        return g_strconcat(folders->home, written + 1, NULL);
    return g_strconcat(folders->workspace, "/", written, NULL);
}

char *folders_relative(const char *folder, const char *path)
{
    GString *way = g_string_new(NULL);
    g_auto(GStrv) parents = folders_upward(folder, NULL);
    for (char **parent = parents; *parent && strcmp(*parent, path) != 0; parent++) {
        const char *rest = folders_below(*parent, path);
        if (rest)
            return g_string_free(g_string_append(way, rest), FALSE);
        g_string_append(way, "../");
    }
    return g_string_free(
        way->len ? g_string_truncate(way, way->len - 1) : g_string_append(way, "."), FALSE);
}

GStrv folders_upward(const char *folder, const char *top)
{
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    g_autofree char *at = g_strdup(folder);
    for (;;) {
        g_strv_builder_add(folders, at);
        if (g_strcmp0(at, top) == 0 || strcmp(at, "/") == 0)
            return g_strv_builder_end(folders);
        g_autofree char *child = at;
        at = g_path_get_dirname(child);
    }
}

/* With `partly`, it is enough that `path` is a folder on the way to a match. */
static gboolean match(const char *glob, const char *path, gboolean partly)
{
    for (; *glob && *glob != '*'; glob++, path++) {
        if (!*path)
            return partly && *glob == '/';
        if (*glob == '?' ? *path == '/' : *glob != *path)
            return FALSE;
    }
    if (!*glob)
        return !*path && !partly;
    if (glob[1] != '*')
        return match(glob + 1, path, partly) ||
               (*path && *path != '/' && match(glob, path + 1, partly));
    if (partly || !glob[2])
        return TRUE;
    const char *slash = strchr(path, '/');
    return match(glob + (glob[2] == '/' ? 3 : 1), path, FALSE) ||
           (slash && match(glob, slash + 1, FALSE));
}

static gboolean match_from_base(const Folders *folders, const char *glob, const char *path,
                                gboolean partly)
{
    if (*glob == '/')
        return match(glob, path, partly);
    gboolean in_home = g_str_has_prefix(glob, "~/");
    const char *rest = folders_below(in_home ? folders->home : folders->workspace, path);
    return rest && match(in_home ? glob + 2 : glob, rest, partly);
}

gboolean folders_match(const Folders *folders, const char *glob, const char *path)
{
    return match_from_base(folders, glob, path, FALSE);
}

gboolean folders_lead_to(const Folders *folders, const char *glob, const char *folder)
{
    return match_from_base(folders, glob, folder, TRUE);
}
