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

/* The top of the worktree that the session worked in, unless that is the user's own; or NULL. */
static char *find_other_top(const UserPaths *user, const char *workspace)
{
    g_autofree char *removed = pattern_capture(WORKTREE_PATTERN, workspace);
    if (removed && folders_below(user_paths_project(user), removed))
        return g_steal_pointer(&removed);
    g_auto(Checkout) checkout = checkout_find(workspace);
    gboolean is_other = checkout.top && g_strcmp0(checkout.top, user->checkout.top) != 0 &&
                        g_strcmp0(main_top(&checkout), main_top(&user->checkout)) == 0;
    return is_other ? g_strdup(checkout.top) : NULL;
}

char *project_find_root(const UserPaths *user, const char *workspace)
{
    if (!user->checkout.top)
        return g_strdup(workspace);
    g_autofree char *top = find_other_top(user, workspace);
    g_autofree char *subfolder = folders_relative(user->checkout.top, user->workspace);
    g_autofree char *here = g_canonicalize_filename(subfolder, top ? top : user->checkout.top);
    return g_strdup(text_path_is_within(workspace, here) ? here : workspace);
}
