#include "policy/user_paths.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"

/* A folder, and what stands for it in the text of a target. */
typedef struct {
    char *folder;
    char *written;
} Place;

/* As folders_below, but `folder` may be NULL, and a home of / does not hold every file. */
static const char *below(const char *path, const char *folder)
{
    return folder && !g_str_equal(folder, "/") ? folders_below(folder, path) : NULL;
}

static void place_free(gpointer data)
{
    Place *place = data;
    g_free(place->folder);
    g_free(place->written);
    g_free(place);
}

static void add_place(GPtrArray *places, const char *folder, const char *written)
{
    if (!folder || g_str_equal(folder, "/"))
        return;
    Place place = {g_strdup(folder), g_strdup(written)};
    g_ptr_array_add(places, g_memdup2(&place, sizeof place));
}

UserPaths *user_paths_new(const char *home, const char *workspace, const char *top,
                          const char *main_checkout)
{
    UserPaths *paths = g_new(UserPaths, 1);
    *paths = (UserPaths){.home = g_strdup(home),
                         .workspace = g_strdup(workspace),
                         .checkout = {g_strdup(top), g_strdup(main_checkout)},
                         .moved = g_ptr_array_new_with_free_func(place_free)};
    return paths;
}

UserPaths *user_paths_find(const Profile *profile, GError **error)
{
    g_autofree char *workspace = realpath(".", NULL);
    if (!workspace) {
        error_set_errno(error, ERROR_INPUT, "cannot find the working folder");
        return NULL;
    }
    g_autofree char *home = g_canonicalize_filename(g_get_home_dir(), NULL);
    g_autoptr(Search) search =
        search_new(profile->record, &(Folders){.home = home, .workspace = workspace}, NULL);
    return user_paths_of_search(search);
}

UserPaths *user_paths_of_search(const Search *search)
{
    UserPaths *paths = user_paths_new(search->home, search->workspace, search->checkout.top,
                                      search->checkout.main_checkout);
    paths->real_home = realpath(search->home, NULL);
    ARRAY_EACH (const Relocation, folder, search->moved)
        add_place(paths->moved, folder->path, folder->name);
    return paths;
}

void user_paths_free(UserPaths *paths)
{
    if (!paths)
        return;
    g_free(paths->home);
    g_free(paths->real_home);
    g_free(paths->workspace);
    checkout_clear(&paths->checkout);
    g_ptr_array_unref(paths->moved);
    g_free(paths);
}

Folders user_paths_folders(const UserPaths *paths)
{
    return (Folders){.home = paths->home, .workspace = paths->workspace};
}

const char *user_paths_project(const UserPaths *paths)
{
    return paths->checkout.top ? paths->checkout.top : paths->workspace;
}

char *user_paths_to_host(const UserPaths *paths, const char *path)
{
    g_autofree char *name =
        below(path, "{{home}}") ? g_strconcat("~/", below(path, "{{home}}"), NULL) : g_strdup(path);
    ARRAY_EACH (const Place, place, paths->moved) {
        if (text_path_is_within(name, place->written)) {
            g_autofree char *moved =
                g_strconcat(place->folder, name + strlen(place->written), NULL);
            return g_canonicalize_filename(moved, NULL);
        }
    }
    const char *const starts[][2] = {{"~", paths->home},
                                     {"{{workspace}}", paths->workspace},
                                     {"{{repository}}", user_paths_project(paths)},
                                     {"{{main_checkout}}", paths->checkout.main_checkout}};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        if (starts[i][1] && below(name, starts[i][0]))
            return g_canonicalize_filename(below(name, starts[i][0]), starts[i][1]);
    }
    return g_canonicalize_filename(name, paths->workspace);
}

char *user_paths_to_target(const UserPaths *paths, const char *host_path)
{
    ARRAY_EACH (const Place, place, paths->moved) {
        if (text_path_is_within(host_path, place->folder))
            return g_strconcat(place->written, host_path + strlen(place->folder), NULL);
    }
    const char *project = user_paths_project(paths);
    const char *in_home = below(host_path, paths->home);
    gboolean in_project =
        below(host_path, project) || below(host_path, paths->checkout.main_checkout);
    if (in_project && !(in_home && text_path_is_within(paths->home, project)))
        return folders_relative(paths->workspace, host_path);
    return in_home ? g_build_filename("~", in_home, NULL) : g_strdup(host_path);
}

char *user_paths_pattern(const char *path)
{
    if (!g_utf8_validate(path, -1, NULL))
        return g_regex_escape_string(path, -1);
    GString *pattern = g_string_new(NULL);
    for (const char *at = path; *at; at = g_utf8_next_char(at)) {
        int len = (int)(g_utf8_next_char(at) - at);
        g_autofree char *literal = g_regex_escape_string(at, len);
        if (len == 1) {
            g_string_append_printf(pattern, "%s%s", g_ascii_isalnum(*at) ? "" : "\\\\?", literal);
            continue;
        }
        g_autofree gunichar2 *units = g_utf8_to_utf16(at, len, NULL, NULL, NULL);
        g_string_append_printf(pattern, "(?:%s|(?i)", literal);
        for (const gunichar2 *unit = units; *unit; unit++)
            g_string_append_printf(pattern, "\\\\u%04x", *unit);
        g_string_append_c(pattern, ')');
    }
    return g_string_free(pattern, FALSE);
}

static int compare_longest_first(gconstpointer a, gconstpointer b)
{
    return (int)strlen((*(Place *const *)b)->folder) - (int)strlen((*(Place *const *)a)->folder);
}

char *user_paths_map_text(const UserPaths *paths, const char *original)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(place_free);
    ARRAY_EACH (const Place, place, paths->moved) {
        Folders unknown = {.home = "{{home}}", .workspace = "{{workspace}}"};
        g_autofree char *usual = folders_expand(&unknown, place->written);
        add_place(places, place->folder, usual);
    }
    add_place(places, paths->workspace, "{{workspace}}");
    add_place(places, paths->checkout.top, "{{repository}}");
    add_place(places, paths->checkout.main_checkout, "{{main_checkout}}");
    add_place(places, paths->home, "{{home}}");
    add_place(places, paths->real_home, "{{home}}");
    g_ptr_array_sort(places, compare_longest_first);

    char *text = g_strdup(original);
    ARRAY_EACH (const Place, place, places) {
        g_autofree char *literal = user_paths_pattern(place->folder);
        /* A longer name that begins the same way is another folder. */
        g_autofree char *pattern =
            g_strdup_printf("(?:(?<![\\w.~}-])|(?<=:-))%s(?![\\w\\x80-\\xff-]|\\.\\w)", literal);
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        g_autofree char *before = text;
        text = g_regex_replace_literal(regex, before, -1, 0, place->written, 0, NULL);
    }
    return text;
}
