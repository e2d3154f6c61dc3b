#include "history/mapping.h"

#include <string.h>

#include "evals/draft/own_places.h"

/* Brackets would be a wildcard to a shell, which a gate may treat otherwise. */
#define REDACTED_WORD "REDACTED"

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
        g_autofree char *masked = own_places_mask_project(profiles, NULL, call->input);
        subject = g_str_equal(masked, call->input) ? map_foreign(map, user, path)
                                                   : g_steal_pointer(&masked);
    }
    GString *plain = g_string_new(subject);
    g_string_replace(plain, REDACTED, REDACTED_WORD, 0);
    call->subject = g_string_free(plain, FALSE);
    return call;
}
