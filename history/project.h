/* Relates the folder of a recorded session to the one that the user is in now. */
#pragma once

#include "policy/user_paths.h"

/* Whether the session worked in the user's checkout, or in another worktree of the same repository.
 * Outside a checkout, whether it worked in or below their folder. `workspace` is absolute. */
gboolean project_holds(const UserPaths *user, const char *workspace);

/* The recorded folder that the sandbox's workspace is to stand for. It is the user's own for a
 * session that started below that, whose files so keep their places in the project. */
char *project_find_root(const UserPaths *user, const char *workspace);
