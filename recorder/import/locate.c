#include "recorder/import/locate.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "policy/finder.h"
#include "policy/glob.h"

#define NAME_PATTERN "(?<!\\.meta)\\.((json|jsonl|ndjson)(\\.gz|\\.zst)?|db)\\z"
/* What harnesses keep beside their transcripts, and would look like damaged ones. */
#define OTHER_NAME_PATTERN "/(logs\\.json|(tool-results|storage/session_diff)/[^/]+)\\z"

typedef struct {
    char *folder; /* on this machine */
    char *glob;
} Place;

static void place_free(gpointer data)
{
    Place *place = data;
    g_free(place->folder);
    g_free(place->glob);
    g_free(place);
}

static Folders user_folders(void)
{
    return (Folders){.home = g_get_home_dir(), .workspace = "/"};
}

static GPtrArray *list_places(void)
{
    GPtrArray *places = g_ptr_array_new_with_free_func(place_free);
    g_autoptr(GPtrArray) profiles = profile_load_builtins(NULL);
    Folders folders = user_folders();
    ARRAY_EACH (const Profile, profile, profiles) {
        for (char **glob = profile->transcripts; *glob; glob++) {
            size_t len = glob_fixed_len(*glob);
            g_autofree char *usual = g_strndup(*glob, len);
            g_autofree char *moved = policy_move_path(profile, usual);
            g_autofree char *folder = folders_expand(&folders, moved);
            Place place = {g_canonicalize_filename(folder, NULL),
                           g_strdup(*glob + len + strspn(*glob + len, "/"))};
            g_ptr_array_add(places, g_memdup2(&place, sizeof place));
        }
    }
    return places;
}

static void add_files(GPtrArray *files, const char *folder, const char *glob)
{
    g_auto(GStrv) paths = glob_find(folder, glob);
    /* By whole paths, a session's file comes before the folder of its subagents. */
    qsort((void *)paths, g_strv_length(paths), sizeof *paths, array_compare_texts);
    for (char **path = paths; *path; path++) {
        if (pattern_match(NAME_PATTERN, *path) && !pattern_match(OTHER_NAME_PATTERN, *path) &&
            g_file_test(*path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(files, g_strdup(*path));
    }
}

GPtrArray *locate_transcripts(void)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) places = list_places();
    ARRAY_EACH (const Place, place, places)
        add_files(files, place->folder, place->glob);
    return files;
}

char *locate_describe_places(void)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GPtrArray) places = list_places();
    ARRAY_EACH (const Place, place, places) {
        const char *below = folders_below(g_get_home_dir(), place->folder);
        if (place_at > 0)
            g_string_append(text, place_at + 1 == places->len ? " and " : ", ");
        g_string_append_printf(text, "%s%s", below ? "~/" : "", below ? below : place->folder);
    }
    return g_string_free(text, FALSE);
}

GPtrArray *locate_transcripts_in(const char *folder)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *top = g_canonicalize_filename(folder, NULL);
    add_files(files, top, "**/*.*");
    return files;
}

char *locate_parent(const char *path)
{
    g_autofree char *stem = pattern_capture("\\A(.*?)/subagents/", path);
    g_autofree char *parent = stem ? g_strconcat(stem, ".jsonl", NULL) : NULL;
    return parent && g_file_test(parent, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&parent) : NULL;
}

GStrv locate_subagents(const char *path)
{
    g_autofree char *stem = pattern_capture("\\A(.*)\\.jsonl\\z", path);
    return stem ? glob_find(stem, "subagents/**/*.jsonl") : g_new0(char *, 1);
}
