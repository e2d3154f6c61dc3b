/* The checkout keeps its shape, and its place in the home. A real path is written only where a rule
 * could tell it from the sandbox's own, since it says whose machine the target was made on. */
#include "evals/init/placing.h"

#include <string.h>

#include "base/text.h"
#include "sandbox/layout.h"

#define PATH_START "(?<![\\w.~}*-])"
#define PATH_END "(?![\\w\\x80-\\xff-]|\\.\\w)"
/* The end of a path, or a wildcard in its next name. */
#define ALL_BELOW "(?:/?(?:[\"'),\\s]|\\z)|/[^/\\s\"']*[*?[{])"
#define ANY_START "(?:" PATH_START "/\\*+|[\"']\\*)/"

static gboolean any_matches(const cJSON *texts, const char *before, const char *literal,
                            const char *after)
{
    g_autofree char *escaped = user_paths_pattern(literal);
    g_autofree char *pattern = g_strconcat(before, escaped, after, NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    JSON_EACH (text, texts) {
        if (g_regex_match(regex, text->valuestring, 0, NULL))
            return TRUE;
    }
    return FALSE;
}

/* Whether a text speaks of a folder above `path` as a whole, or has a wildcard that leads to it. */
static gboolean covers(const cJSON *texts, const char *path)
{
    g_auto(GStrv) folders = folders_upward(path, NULL);
    for (char **folder = folders; *folder && !g_str_equal(*folder, "/"); folder++) {
        if (any_matches(texts, PATH_START, *folder, ALL_BELOW) ||
            any_matches(texts, ANY_START, strrchr(*folder, '/') + 1, PATH_END))
            return TRUE;
    }
    return FALSE;
}

static gboolean needs_real(const PolicyCopy *copy, const cJSON *unmapped, const char *folder)
{
    return covers(copy->files, folder) || covers(unmapped, folder) ||
           any_matches(unmapped, PATH_START, folder, PATH_END);
}

static void widen(char **folder, const char *path)
{
    while (!text_path_is_within(path, *folder) && !g_str_equal(*folder, "/")) {
        g_autofree char *child = *folder;
        *folder = g_path_get_dirname(child);
    }
}

/* The nearest folder that holds all that the target places from the workspace. */
static char *find_common_folder(const PolicyCopy *copy)
{
    const UserPaths *user = copy->user;
    char *folder = g_strdup(user_paths_project(user));
    if (user->checkout.main_checkout)
        widen(&folder, user->checkout.main_checkout);
    JSON_EACH (file, copy->files) {
        g_autofree char *path = user_paths_to_host(user, file->string);
        if (g_str_has_prefix(file->string, "../"))
            widen(&folder, path);
    }
    return folder;
}

/* Notes it if not. */
static gboolean can_place(PolicyCopy *copy, const char *folder)
{
    g_autoptr(GError) problem = NULL;
    if (layout_check_place(folder, &problem))
        return TRUE;
    g_autofree char *what = g_strconcat("the place ", folder, NULL);
    g_autofree char *why = g_strconcat("a rule may depend on it, but ", problem->message, NULL);
    notes_add(copy->notes, NOTE_LACKS, what, why);
    return FALSE;
}

static void describe_repository(const UserPaths *user, cJSON *root)
{
    const Checkout *checkout = &user->checkout;
    if (!checkout->top) {
        json_set_bool(root, "repository", FALSE);
        return;
    }
    const char *const places[][2] = {{"top", checkout->top},
                                     {"worktree_of", checkout->main_checkout}};
    g_autoptr(cJSON) repository = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (!places[i][1] || g_str_equal(places[i][1], user->workspace))
            continue;
        g_autofree char *relative = folders_relative(user->workspace, places[i][1]);
        json_set_text(repository, places[i][0], relative);
    }
    if (json_first(repository))
        json_set(root, "repository", g_steal_pointer(&repository));
}

void placing_describe(PolicyCopy *copy, const cJSON *unmapped, cJSON *root)
{
    const UserPaths *user = copy->user;
    g_autofree char *common = find_common_folder(copy);
    const char *real_home = user->real_home;
    gboolean in_home = real_home && !g_str_equal(real_home, "/") &&
                       text_path_is_within(user->workspace, real_home);
    gboolean leaves_home = in_home && !text_path_is_within(common, real_home);
    if ((leaves_home || needs_real(copy, unmapped, user->home)) && can_place(copy, user->home))
        json_set_text(root, "home", user->home);

    g_autofree char *inside = folders_relative(common, user->workspace);
    g_autofree char *workspace = g_canonicalize_filename(inside, layout_default.workspace);
    if (in_home) {
        const char *rest = user->workspace + strlen(real_home);
        g_autofree char *placed = g_strconcat(layout_default.home, rest, NULL);
        if (can_place(copy, placed)) {
            g_free(workspace);
            workspace = g_strconcat("~", rest, NULL);
        }
    } else if (needs_real(copy, unmapped, user_paths_project(user)) &&
               can_place(copy, user->workspace)) {
        g_free(workspace);
        workspace = g_strdup(user->workspace);
    }
    if (!g_str_equal(workspace, layout_default.workspace))
        json_set_text(root, "workspace", workspace);
    describe_repository(user, root);
}
