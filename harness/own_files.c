#include "harness/own_files.h"

#include <stdlib.h>

#include "base/pattern.h"
#include "policy/folders.h"

/* Git is kept from starting any program that the repository's config names. Since it is told where
 * the repository is, it also answers for a checkout that is another user's, as in a container. */
static gboolean ask_git(const char *top, const char *command, const char *option, const char *path)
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
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    int status = 0;
    return g_spawn_sync(top, (char **)argv, env, flags, NULL, NULL, NULL, NULL, &status, NULL) &&
           status == 0;
}

gboolean own_files_ignore(const char *top, const char *path)
{
    return ask_git(top, "check-ignore", "--quiet", path);
}

gboolean own_files_track(const char *top, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *literal = g_strconcat(":(literal)", real, NULL);
    return real && folders_below(top, real) && ask_git(top, "ls-files", "--error-unmatch", literal);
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
