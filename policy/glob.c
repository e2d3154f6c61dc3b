#include "policy/glob.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "policy/folders.h"

#define WILDCARDS "*?["

static gboolean is_any_depth(const char *part)
{
    return strcmp(part, "**") == 0;
}

static gboolean name_matches(const char *part, const char *name)
{
    gboolean only_stars = part[strspn(part, "*")] == '\0';
    return fnmatch(part, name, only_stars ? FNM_PERIOD : 0) == 0;
}

/* Whether `**`, which is the first of `parts`, passes through a folder of that name. */
static gboolean enters(char **parts, const char *name)
{
    return strcmp(name, ".git") != 0 && strcmp(name, "node_modules") != 0 &&
           (parts[1] || *name != '.');
}

static GPtrArray *list_names(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, array_compare_texts);
    return names;
}

/* Links can lead to one folder in countless ways, so `**` enters each only once. Returns its real
 * path, or NULL if it is to be passed over, as it is behind a link to a folder above itself. */
static char *enter_once(const char *at, char **parts, GHashTable *entered)
{
    g_autofree char *real = realpath(at, NULL);
    g_autofree char *parent = g_path_get_dirname(at);
    g_autofree char *real_parent = realpath(parent, NULL);
    if (!real || (real_parent && folders_below(real, real_parent)))
        return NULL;
    char *key = g_strdup_printf("%u %s", g_strv_length(parts), real);
    return g_hash_table_add(entered, key) ? g_steal_pointer(&real) : NULL;
}

static void walk(GStrvBuilder *found, const char *at, char **parts, GHashTable *entered)
{
    if (!g_file_test(at, G_FILE_TEST_EXISTS))
        return;
    if (!*parts) {
        g_strv_builder_add(found, at);
        return;
    }
    if (!strpbrk(*parts, WILDCARDS)) {
        g_autofree char *path = g_build_filename(at, *parts, NULL);
        walk(found, path, parts + 1, entered);
        return;
    }
    g_autofree char *real = is_any_depth(*parts) ? enter_once(at, parts, entered) : NULL;
    if (is_any_depth(*parts) && !real)
        return;
    if (real && parts[1])
        walk(found, at, parts + 1, entered);
    g_autoptr(GPtrArray) names = list_names(at);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(at, names->pdata[i], NULL);
        if (real ? !enters(parts, names->pdata[i]) : !name_matches(*parts, names->pdata[i]))
            continue;
        if (real && g_file_test(path, G_FILE_TEST_IS_DIR))
            walk(found, path, parts, entered);
        else if (!real || !parts[1])
            walk(found, path, parts + 1, entered);
    }
}

GStrv glob_find(const char *folder, const char *glob)
{
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_autoptr(GHashTable) entered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) parts = g_strsplit(glob, "/", -1);
    walk(found, folder, parts, entered);
    return g_strv_builder_end(found);
}

static gboolean parts_match(char **parts, char **names)
{
    if (!*parts || !*names)
        return !*parts;
    if (!is_any_depth(*parts))
        return name_matches(*parts, *names) && parts_match(parts + 1, names + 1);
    if (!parts[1])
        return enters(parts, *names) && (!names[1] || parts_match(parts, names + 1));
    return parts_match(parts + 1, names) ||
           (enters(parts, *names) && parts_match(parts, names + 1));
}

gboolean glob_matches(const char *glob, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(glob, "/", -1);
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    return parts_match(parts, names);
}

size_t glob_fixed_len(const char *glob)
{
    size_t len = strcspn(glob, WILDCARDS);
    if (!glob[len])
        return len;
    while (len > 0 && glob[len - 1] != '/')
        len--;
    return len;
}
