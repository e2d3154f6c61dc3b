#include "history/project.h"

#include <stdlib.h>

#include "base/pattern.h"
#include "base/text.h"

/* Harnesses make their worktrees in such folders, and remove them afterwards. */
#define WORKTREE_PATTERN "\\A(.*/\\.?worktrees/[^/]+)"

static const char *main_top(const Checkout *checkout)
{
    return checkout->main_checkout ? checkout->main_checkout : checkout->top;
}

gboolean project_holds(const UserPaths *user, const char *workspace)
{
    g_autofree char *real = realpath(workspace, NULL);
    const char *folder = real ? real : workspace;
    if (text_path_is_within(folder, user_paths_project(user)))
        return TRUE;
    g_auto(Checkout) checkout = checkout_find(folder);
    return checkout.top && g_strcmp0(main_top(&checkout), main_top(&user->checkout)) == 0;
}

char *project_find_root(const UserPaths *user, const char *workspace)
{
    const char *below = folders_below(user->workspace, workspace);
    g_auto(Checkout) checkout = checkout_find(workspace);
    if (!below || !user->checkout.top)
        return g_strdup(workspace);
    if (g_strcmp0(checkout.top, user->checkout.top) != 0)
        return g_strdup(checkout.main_checkout ? checkout.top : workspace);
    g_autofree char *worktree = pattern_capture(WORKTREE_PATTERN, workspace);
    gboolean is_in_worktree = worktree && folders_below(user->workspace, worktree);
    return g_strdup(is_in_worktree ? worktree : user->workspace);
}
