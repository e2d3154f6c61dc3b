#include "history/mapping.h"

#include <string.h>

#include "base/array.h"

/* Brackets would be a wildcard to a shell, which a gate may treat otherwise. */
#define REDACTED_WORD "REDACTED"

/* A harness names the folder of a project's memory after the project's path, and treats only that
 * one as its own. NULL for a file in no such folder. */
static char *map_memory_file(const GPtrArray *profiles, const char *file)
{
    ARRAY_EACH (const Profile, profile, profiles) {
        const char *place = json_text(profile->places, "memory_file");
        const char *open = place ? strstr(place, "{{") : NULL;
        if (!open || open == place || strncmp(file, place, open - place) != 0)
            continue;
        const char *rest = strchr(file + (open - place), '/');
        const char *after = strchr(open, '/');
        if (rest && after && strncmp(rest, after, strrchr(place, '/') + 1 - after) == 0)
            return g_strdup_printf("%.*s%s", (int)(after - place), place, rest);
    }
    return NULL;
}

/* The user's own paths are left for check_call.h, which also knows their repository. */
static char *map_foreign(const PathMap *map, const UserPaths *user, const char *text)
{
    gboolean is_own =
        g_str_equal(map->workspace, user->workspace) && g_str_equal(map->home, user->home);
    return is_own ? g_strdup(text) : path_map_text(map, text);
}

static char *shorten(const PathMap *map, const char *path)
{
    Folders folders = {.home = map->home, .workspace = map->workspace};
    if (g_str_equal(path, map->workspace))
        return g_strdup(".");
    return g_str_equal(path, map->home) ? g_strdup("~") : folders_shorten(&folders, path);
}

CheckCall *mapping_make_call(const PastCall *past, const HistorySource *source,
                             const UserPaths *user, const GPtrArray *profiles)
{
    const PathMap *map = &source->map;
    g_autofree char *directory =
        path_map_resolve(map, source->workspace, past->directory ? past->directory : ".");
    g_autofree char *subject = NULL;
    CheckCall *call = g_new(CheckCall, 1);
    *call = (CheckCall){.action = past->action, .escalate = past->escalate};
    if (past->action == ACTION_SHELL) {
        call->input = g_strdup(past->input);
        call->folder = g_str_equal(directory, map->workspace) ? NULL : shorten(map, directory);
        subject = map_foreign(map, user, past->input);
    } else if (past->action == ACTION_FETCH || past->action == ACTION_MCP) {
        call->input = g_strdup(past->input);
        subject = g_strdup(past->input);
    } else {
        g_autofree char *path = path_map_resolve(map, directory, past->input);
        call->input = shorten(map, path);
        subject = map_memory_file(profiles, call->input);
        subject = subject ? subject : map_foreign(map, user, path);
    }
    GString *plain = g_string_new(subject);
    g_string_replace(plain, REDACTED, REDACTED_WORD, 0);
    call->subject = g_string_free(plain, FALSE);
    return call;
}
