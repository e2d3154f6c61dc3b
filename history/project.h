/* Relates the folder of a recorded session to the one that the user is in now. */
#pragma once

#include "policy/user_paths.h"

/* Whether the session worked in the user's checkout, or in another worktree of the same repository.
 * Outside a checkout, whether it worked in or below their folder. `workspace` is absolute. */
gboolean project_holds(const UserPaths *user, const char *workspace);

/* The recorded folder that the sandbox's workspace is to stand for. For a session that began in or
 * below the user's folder, in whichever worktree, it is that folder, so that files keep their
 * places in the project. Any other session is taken to have begun there. */
char *project_find_root(const UserPaths *user, const char *workspace);
