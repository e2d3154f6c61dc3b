/* The git repository that a layout names. Its files are written directly, which takes no process
 * and runs nothing on the host. It has no commit. */
#pragma once

#include "sandbox/rootfs.h"

/* Makes it, unless the layout names none or the workspace is in a repository already. */
gboolean repository_make(Rootfs *rootfs, GError **error);

/* Whether it is other than a repository at the workspace itself, which `git init` there makes. */
gboolean repository_is_elsewhere(const Layout *layout);

/* The folder that holds its config and hooks: plain ".git", unless it is elsewhere. */
char *repository_git_folder(const Layout *layout);
