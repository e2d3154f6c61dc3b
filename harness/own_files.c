#include "harness/own_files.h"

#include <stdlib.h>

#include "base/pattern.h"
#include "policy/checkout.h"
#include "policy/folders.h"

/* Git is kept from starting any program that the repository's config names. Since it is told where
 * the repository is, it also answers for a checkout that is another user's, as in a container. */
static gboolean ask_git(const char *top, const char *command, const char *option, const char *path,
                        char **output)
{
    const char *const argv[] = {"git",
                                "--git-dir=.git",
                                "--work-tree=.",
                                "--no-optional-locks",
                                "-c",
                                "core.fsmonitor=false",
                                "-c",
                                "core.hooksPath=/dev/null",
                                command,
                                option,
                                path,
                                NULL};
    g_auto(GStrv) env = g_environ_unsetenv(g_get_environ(), "GIT_INDEX_FILE");
    /* A partial clone would fetch what it lacks. */
    env = g_environ_setenv(env, "GIT_ALLOW_PROTOCOL", "", TRUE);
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_STDERR_TO_DEV_NULL |
                        (output ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL);
    int status = 0;
    return g_spawn_sync(top, (char **)argv, env, flags, NULL, NULL, output, NULL, &status, NULL) &&
           status == 0;
}

gboolean own_files_ignore(const char *top, const char *path)
{
    return ask_git(top, "check-ignore", "--quiet", path, NULL);
}

gboolean own_files_track(const char *top, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *literal = g_strconcat(":(literal)", real, NULL);
    return real && folders_below(top, real) &&
           ask_git(top, "ls-files", "--error-unmatch", literal, NULL);
}

char *own_files_read_unstaged(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *text = NULL;
    if (!real || !g_file_get_contents(real, &text, NULL, NULL) || !g_utf8_validate(text, -1, NULL))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(real);
    g_auto(Checkout) checkout = checkout_find(folder);
    if (!checkout.top)
        return NULL;
    g_autofree char *name = g_strconcat(":0:", folders_below(checkout.top, real), NULL);
    g_autofree char *staged = NULL;
    ask_git(checkout.top, "cat-file", "blob", name, &staged);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) staged_lines = g_strsplit_set(staged ? staged : "", "\r\n", -1);
    for (char **line = staged_lines; *line; line++)
        g_hash_table_add(known, *line);
    GString *unstaged = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++) {
        if (!g_hash_table_contains(known, *line))
            g_string_append_printf(unstaged, "%s\n", *line);
    }
    return g_string_free(unstaged, FALSE);
}

static gboolean is_own(const char *top, const char *path)
{
    const char *inside = path ? folders_below(top, path) : NULL;
    return inside && !pattern_match("(\\A|/)\\.git(/|\\z)", inside) && !own_files_ignore(top, path);
}

gboolean own_files_include(const char *top, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return is_own(top, real) && (g_str_equal(real, path) || is_own(top, path));
}
