#include "policy/finder.h"

#include <fnmatch.h>
#include <string.h>

#include "base/array.h"
#include "base/document.h"

static void relocation_free(gpointer data)
{
    g_free(((Relocation *)data)->path);
    g_free(data);
}

GPtrArray *policy_relocations(const Profile *profile)
{
    GPtrArray *moved = g_ptr_array_new_with_free_func(relocation_free);
    ARRAY_EACH (const MovedFolder, entry, profile->record->moved) {
        const char *value = g_getenv(entry->variable);
        if (!value || !*value)
            continue;
        Relocation folder = {entry->folder, g_canonicalize_filename(value, NULL)};
        g_ptr_array_add(moved, g_memdup2(&folder, sizeof folder));
    }
    return moved;
}

char *policy_move_path(const Profile *profile, const char *name)
{
    g_autoptr(GPtrArray) moved = policy_relocations(profile);
    ARRAY_EACH (const Relocation, folder, moved) {
        if (folders_below(folder->name, name))
            return g_strconcat(folder->path, name + strlen(folder->name), NULL);
    }
    return g_strdup(name);
}

/* A glob may also start at {{home}} or {{workspace}}. */
static char *without_placeholder(const char *glob)
{
    const char *in_home = folders_below("{{home}}", glob);
    const char *in_workspace = folders_below("{{workspace}}", glob);
    return in_home ? g_strconcat("~/", in_home, NULL)
                   : g_strdup(in_workspace ? in_workspace : glob);
}

/* A harness that picks files by their ending reads hidden ones too. In a folder that is taken
 * whole, a hidden file is more likely to be a .env than policy. */
static gboolean matches_hidden(const char *glob)
{
    g_autofree char *name = g_path_get_basename(glob);
    return name[strspn(name, "*")] != '\0';
}

static void found_file_free(gpointer data)
{
    FoundFile *file = data;
    g_free(file->name);
    g_free(file->path);
    g_bytes_unref(file->content);
    g_free(file->problem);
    g_free(file->plugin);
    g_free(file);
}

static void add_matches(GPtrArray *files, const Profile *profile, const Folders *folders,
                        const char *written, PolicyScope scope)
{
    g_autofree char *plain = without_placeholder(written);
    size_t fixed_len = strcspn(plain, "*?[");
    g_autofree char *fixed = g_strndup(plain, fixed_len);
    g_autofree char *moved = policy_move_path(profile, fixed);
    if (!folders->workspace && *moved != '/' && !g_str_has_prefix(moved, "~/"))
        return;

    /* Only the profile's part of the path is a pattern. */
    g_autofree char *start = folders_expand(folders, moved);
    g_auto(GStrv) paths = folders_find(start, plain + fixed_len, matches_hidden(plain));
    for (char **path = paths; *path; path++) {
        FoundFile file = {.name = g_strconcat(fixed, *path + strlen(start), NULL),
                          .path = g_strdup(*path),
                          .scope = scope};
        g_ptr_array_add(files, g_memdup2(&file, sizeof file));
    }
}

GPtrArray *policy_find(const Profile *profile, const Folders *folders)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(found_file_free);
    ARRAY_EACH (const PolicyGlob, entry, profile->policy) {
        guint at = files->len;
        add_matches(files, profile, folders, entry->path, entry->scope);
        while (at < files->len) {
            FoundFile *file = files->pdata[at];
            if (!g_file_test(file->path, G_FILE_TEST_IS_REGULAR)) {
                g_ptr_array_remove_index(files, at);
                continue;
            }
            file->kind = entry->kind;
            file->content = document_read_file(file->path, NULL);
            file->problem = file->content ? NULL : g_strdup("it cannot be read");
            at++;
        }
    }
    return files;
}

GStrv policy_find_variables(const Profile *profile, const Folders *folders)
{
    return g_new0(char *, 1);
}

GPtrArray *policy_find_glob(const Profile *profile, const Folders *folders, const char *glob)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(found_file_free);
    add_matches(files, profile, folders, glob, POLICY_SCOPE_NONE);
    return files;
}

gboolean policy_glob_matches(const PolicyGlob *glob, const Folders *folders, const char *path)
{
    g_autofree char *absolute = folders_expand(folders, path);
    g_autofree char *plain = without_placeholder(glob->path);
    size_t fixed_len = strcspn(plain, "*?[");
    g_autofree char *fixed = g_strndup(plain, fixed_len);
    g_autofree char *start = folders_expand(folders, fixed);
    int flags = FNM_LEADING_DIR | (strstr(plain, "**") ? 0 : FNM_PATHNAME) |
                (matches_hidden(plain) ? 0 : FNM_PERIOD);
    return g_str_has_prefix(absolute, start) &&
           fnmatch(plain + fixed_len, absolute + strlen(start), flags) == 0;
}

const PolicyGlob *policy_glob_for(const Profile *profile, const Folders *folders, const char *path)
{
    ARRAY_EACH (const PolicyGlob, glob, profile->policy) {
        if (policy_glob_matches(glob, folders, path))
            return glob;
    }
    return NULL;
}

PolicyScope policy_scope(const Profile *profile, const Folders *folders, const char *path)
{
    const PolicyGlob *glob = policy_glob_for(profile, folders, path);
    return glob ? glob->scope : POLICY_SCOPE_NONE;
}
