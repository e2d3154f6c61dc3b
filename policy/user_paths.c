#include "policy/user_paths.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Policy and scripts often ask git for the project, but a run's workspace may be no repository. */
#define GIT_TOP_PATTERN "\\$\\(git rev-parse --show-toplevel\\)"

/* As folders_below, but `folder` may be NULL, and a home of / does not hold every file. */
static const char *below(const char *path, const char *folder)
{
    return folder && !g_str_equal(folder, "/") ? folders_below(folder, path) : NULL;
}

static gboolean is_project_top(const UserPaths *paths, const char *folder)
{
    Folders folders = {.home = paths->home, .workspace = folder};
    g_autoptr(GPtrArray) files = policy_find(paths->profile, &folders);
    ARRAY_EACH (const FoundFile, file, files) {
        if (file->scope == POLICY_SCOPE_PROJECT)
            return TRUE;
    }
    g_autofree char *git = g_build_filename(folder, ".git", NULL);
    return g_file_test(git, G_FILE_TEST_EXISTS);
}

/* The nearest folder that has policy or is the top of a repository, or else the working folder. */
static char *find_project(const UserPaths *paths)
{
    g_autofree char *start = realpath(".", NULL);
    g_autofree char *home = realpath(paths->home, NULL);
    g_autofree char *folder = g_strdup(start);
    while (folder && g_strcmp0(folder, home) != 0 && !g_str_equal(folder, "/")) {
        if (is_project_top(paths, folder))
            return g_steal_pointer(&folder);
        g_autofree char *child = folder;
        folder = g_path_get_dirname(child);
    }
    return g_strcmp0(start, folder) == 0 ? NULL : g_steal_pointer(&start);
}

UserPaths *user_paths_new(const Profile *profile)
{
    UserPaths *paths = g_new0(UserPaths, 1);
    paths->profile = profile;
    paths->home = g_canonicalize_filename(g_get_home_dir(), NULL);
    paths->moved = policy_relocations(profile);
    paths->project = find_project(paths);
    return paths;
}

void user_paths_free(UserPaths *paths)
{
    if (!paths)
        return;
    g_free(paths->home);
    g_free(paths->project);
    g_ptr_array_unref(paths->moved);
    g_free(paths);
}

Folders user_paths_folders(const UserPaths *paths)
{
    return (Folders){.home = paths->home, .workspace = paths->project};
}

char *user_paths_to_host(const UserPaths *paths, const char *path)
{
    const char *in_home = below(path, "~") ? below(path, "~") : below(path, "{{home}}");
    if (in_home) {
        g_autofree char *name = g_strconcat("~/", in_home, NULL);
        ARRAY_EACH (const Relocation, folder, paths->moved) {
            if (below(name, folder->name))
                return g_canonicalize_filename(below(name, folder->name), folder->path);
        }
        return g_canonicalize_filename(in_home, paths->home);
    }
    if (g_path_is_absolute(path))
        return g_canonicalize_filename(path, NULL);
    const char *in_project = below(path, "{{workspace}}") ? below(path, "{{workspace}}") : path;
    return paths->project ? g_canonicalize_filename(in_project, paths->project) : NULL;
}

char *user_paths_to_target(const UserPaths *paths, const char *host_path)
{
    ARRAY_EACH (const Relocation, folder, paths->moved) {
        if (below(host_path, folder->path))
            return g_build_filename(folder->name, below(host_path, folder->path), NULL);
    }
    const char *in_home = below(host_path, paths->home);
    const char *in_project = below(host_path, paths->project);
    if (in_project && !(in_home && below(paths->home, paths->project)))
        return g_strdup(in_project);
    if (in_home)
        return g_build_filename("~", in_home, NULL);
    return below(host_path, "/etc") ? g_strdup(host_path) : NULL;
}

static void replace(char **text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *before = *text;
    *text = g_regex_replace_literal(regex, before, -1, 0, replacement, 0, NULL);
}

/* `start` is a pattern. A longer name that begins the same way is another folder. */
static void replace_folder(char **text, const char *start, const char *folder,
                           const char *replacement)
{
    if (!folder || g_str_equal(folder, "/"))
        return;
    g_autofree char *literal = g_regex_escape_string(folder, -1);
    g_autofree char *pattern = g_strdup_printf(
        "(?:(?<![\\w.~}-])|(?<=:-))%s%s(?![\\w\\x80-\\xff-]|\\.\\w)", start, literal);
    replace(text, pattern, replacement);
}

char *user_paths_map_text(const UserPaths *paths, const char *original)
{
    char *text = g_strdup(original);
    g_autofree char *real_home = realpath(paths->home, NULL);
    const char *from_home = paths->project ? below(paths->project, real_home) : NULL;
    ARRAY_EACH (const Relocation, folder, paths->moved) {
        g_autofree char *usual = folders_expand(
            &(Folders){.home = "{{home}}", .workspace = "{{workspace}}"}, folder->name);
        replace_folder(&text, "", folder->path, usual);
    }
    if (below(paths->home, paths->project))
        replace_folder(&text, "", paths->home, "{{home}}");
    replace_folder(&text, "", paths->project, "{{workspace}}");
    replace_folder(&text, "", paths->home, "{{home}}");
    replace_folder(&text, "", real_home, "{{home}}");
    /* The sandbox's workspace is not in its home. Two slashes make a path absolute in a rule, and
     * do no harm in a command. */
    replace_folder(&text, "~/", from_home, "/{{workspace}}");
    replace_folder(&text, "(?:\\$HOME|\\$\\{HOME\\}|\\{\\{home\\}\\})/", from_home,
                   "{{workspace}}");
    replace(&text, GIT_TOP_PATTERN, "{{workspace}}");
    return text;
}
