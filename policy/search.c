#include "policy/search.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "policy/glob.h"
#include "scenario/template.h"

static void relocation_free(gpointer data)
{
    Relocation *moved = data;
    g_free(moved->path);
    g_free(moved->variable);
    g_free(moved);
}

static int compare_name_lengths(gconstpointer a, gconstpointer b)
{
    const Relocation *const *one = a;
    const Relocation *const *other = b;
    return (int)strlen((*other)->name) - (int)strlen((*one)->name);
}

/* NULL if none of its variables is set. */
static Relocation *find_moved(const MovedFolder *entry, char **env, const char *workspace)
{
    for (char **place = entry->places; *place; place++) {
        g_autofree char *variable = g_strndup(*place, strcspn(*place, "/"));
        const char *value = g_environ_getenv(env, variable);
        if (!value || !*value)
            continue;
        g_autofree char *path = g_strconcat(value, *place + strlen(variable), NULL);
        Relocation moved = {entry->folder, g_canonicalize_filename(path, workspace),
                            g_steal_pointer(&variable)};
        return g_memdup2(&moved, sizeof moved);
    }
    return NULL;
}

GPtrArray *search_relocations(const RecordSection *section, char **env, const char *workspace)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(relocation_free);
    ARRAY_EACH (const MovedFolder, entry, section->moved) {
        Relocation *moved = find_moved(entry, env, workspace);
        if (moved)
            g_ptr_array_add(all, moved);
    }
    g_ptr_array_sort(all, compare_name_lengths);
    return all;
}

Search *search_new(const RecordSection *section, const Folders *folders, char **env)
{
    Search *search = g_new0(Search, 1);
    search->home = g_strdup(folders->home);
    search->workspace = g_strdup(folders->workspace);
    if (search->workspace)
        search->checkout = checkout_find(search->workspace);
    if (!search->home)
        search->env = g_new0(char *, 1);
    else
        search->env = env ? g_strdupv(env) : g_get_environ();
    search->moved = search_relocations(section, search->env, search->workspace);
    return search;
}

void search_free(Search *search)
{
    if (!search)
        return;
    g_free(search->home);
    g_free(search->workspace);
    checkout_clear(&search->checkout);
    g_strfreev(search->env);
    g_ptr_array_unref(search->moved);
    g_free(search);
}

gboolean search_is_in_checkout(const Search *search, const char *path)
{
    const char *top = search->checkout.top ? search->checkout.top : search->workspace;
    return top && (strcmp(top, path) == 0 || folders_below(top, path));
}

static void location_clear(Location *location)
{
    g_free(location->path);
    g_free(location->usual);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Location, location_clear)

static void location_free(gpointer data)
{
    location_clear(data);
    g_free(data);
}

static char *usual_path(const Search *search, const Relocation *moved)
{
    Folders folders = {.home = search->home,
                       .workspace = search->workspace ? search->workspace : ""};
    return folders_expand(&folders, moved->name);
}

gboolean search_is_in_place_of_moved(const Search *search, const char *path)
{
    ARRAY_EACH (const Relocation, moved, search->moved) {
        g_autofree char *usual = usual_path(search, moved);
        if (text_path_is_within(path, usual) && !text_path_is_within(path, moved->path))
            return TRUE;
    }
    return FALSE;
}

/* From a usual path to where the variables have put it or, with `back`, the other way. */
static char *follow_moves(const Search *search, const char *path, gboolean back)
{
    ARRAY_EACH (const Relocation, moved, search->moved) {
        g_autofree char *usual = usual_path(search, moved);
        const char *from = back ? moved->path : usual;
        if (text_path_is_within(path, from))
            return g_strconcat(back ? usual : moved->path, path + strlen(from), NULL);
    }
    return g_strdup(path);
}

char *search_follow_moves(const Search *search, const char *path)
{
    return follow_moves(search, path, FALSE);
}

/* `start` has no wildcard. The profile writes usual paths, but one that it was `given` by a
 * variable or a setting is where the harness looks. Empty if there is nowhere to start from. */
static Location locate(const Search *search, const Location *folder, const char *start,
                       gboolean given)
{
    gboolean in_home = text_path_is_within(start, "~");
    if (!in_home && *start != '/')
        return folder ? (Location){g_canonicalize_filename(start, folder->path),
                                   g_canonicalize_filename(start, folder->usual)}
                      : (Location){0};
    if (!search->home && (in_home || !given))
        return (Location){0};
    g_autofree char *whole = in_home ? g_strconcat(search->home, start + 1, NULL) : g_strdup(start);
    char *path = g_canonicalize_filename(whole, NULL);
    return given ? (Location){path, follow_moves(search, path, TRUE)}
                 : (Location){follow_moves(search, path, FALSE), path};
}

/* `written` with its placeholder replaced by each line of the value. */
static GStrv fill_in(const char *written, const cJSON *values)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    g_autofree char *name = pattern_capture("\\{\\{(\\w+)\\}\\}", written);
    if (!name) {
        g_strv_builder_add(texts, written);
        return g_strv_builder_end(texts);
    }
    const char *open = strstr(written, "{{");
    g_autofree char *before = g_strndup(written, open - written);
    g_auto(GStrv) afters = fill_in(strstr(open, "}}") + strlen("}}"), values);
    const char *value = json_text(values, name);
    g_auto(GStrv) lines = g_strsplit(value ? value : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        for (char **after = afters; *after && **line; after++) {
            g_autofree char *text = g_strconcat(before, *line, *after, NULL);
            g_strv_builder_add(texts, text);
        }
    }
    return g_strv_builder_end(texts);
}

/* `folder` may be NULL. */
static void add_matches(GPtrArray *found, const Search *search, const Location *folder,
                        const char *glob, const cJSON *values)
{
    g_autofree char *fixed = g_strndup(glob, glob_fixed_len(glob));
    gboolean given = *glob == '{' && !g_str_has_prefix(glob, "{{home}}");
    g_auto(GStrv) starts = *fixed ? fill_in(fixed, values) : fill_in(".", NULL);
    for (char **written = starts; *written; written++) {
        g_auto(Location) start = locate(search, folder, *written, given);
        g_auto(GStrv) paths = start.path ? glob_find(start.path, glob + strlen(fixed)) : NULL;
        for (char **path = paths; path && *path; path++) {
            Location match = {g_strdup(*path),
                              g_strconcat(start.usual, *path + strlen(start.path), NULL)};
            g_ptr_array_add(found, g_memdup2(&match, sizeof match));
        }
    }
}

GPtrArray *search_find_from(const Search *search, const Location *folder, char **globs,
                            const cJSON *values)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(location_free);
    for (char **glob = globs; *glob; glob++)
        add_matches(found, search, folder, *glob, values);
    return found;
}

static void add_downward(GStrvBuilder *folders, const char *top, const char *bottom)
{
    g_auto(GStrv) upward = folders_upward(bottom, top);
    for (guint at = g_strv_length(upward); at-- > 0;)
        g_strv_builder_add(folders, upward[at]);
}

static gboolean has_folder_of(const char *top, const char *glob)
{
    g_autofree char *fixed = g_strndup(glob, glob_fixed_len(glob));
    g_autofree char *path = g_build_filename(top, fixed, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The weakest first. */
static GStrv list_folders(const Search *search, PolicySearch where, const char *glob)
{
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    const char *top = search->checkout.top;
    const char *main_top = search->checkout.main_checkout;
    if (where & SEARCH_MAIN_TOP && top)
        g_strv_builder_add(folders, main_top ? main_top : top);
    if (where & SEARCH_ELSE_MAIN_TOP && main_top && !has_folder_of(top, glob))
        g_strv_builder_add(folders, main_top);
    if (where & SEARCH_MAIN_CHECKOUT && top && main_top) {
        g_autofree char *twin = g_strconcat(main_top, search->workspace + strlen(top), NULL);
        add_downward(folders, main_top, twin);
    }
    if (where & (SEARCH_PARENTS | SEARCH_REPOSITORY))
        add_downward(folders, where & SEARCH_PARENTS ? NULL : top, search->workspace);
    if (where & SEARCH_WORKSPACE || !where)
        g_strv_builder_add(folders, search->workspace);
    return g_strv_builder_end(folders);
}

/* A glob that is not relative counts only if no folder has a match of the others. */
static GPtrArray *find_nearest(const Search *search, char **globs, const cJSON *values)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(location_free);
    g_auto(GStrv) folders = folders_upward(search->workspace, NULL);
    for (char **folder = folders; *folder; folder++) {
        for (char **glob = globs; *glob && !found->len; glob++) {
            g_autofree char *filled = template_expand(*glob, values);
            if (!strchr("/~", *filled))
                add_matches(found, search, &(Location){*folder, *folder}, *glob, values);
        }
    }
    for (char **glob = globs; *glob && !found->len; glob++)
        add_matches(found, search, NULL, *glob, values);
    g_ptr_array_set_size(found, found->len ? 1 : 0);
    return found;
}

GPtrArray *search_find(const Search *search, char **globs, PolicySearch where, const cJSON *values)
{
    if (!search->workspace || !*globs)
        return search_find_from(search, NULL, globs, values);
    if (where & SEARCH_NEAREST)
        return find_nearest(search, globs, values);
    GPtrArray *found = g_ptr_array_new_with_free_func(location_free);
    g_auto(GStrv) folders = list_folders(search, where, *globs);
    for (char **folder = folders; *folder; folder++)
        g_ptr_array_extend_and_steal(
            found, search_find_from(search, &(Location){*folder, *folder}, globs, values));
    return found;
}
