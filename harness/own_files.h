/* Which files are a project's own: those that every checkout of it has, or will have once they are
 * committed. */
#pragma once

#include <glib.h>

/* Whether the file at the absolute `path` is in the folder `top` and git does not ignore it. If it
 * is reached by a link, that must hold for where the link leads too. `top` holds no link. */
gboolean own_files_include(const char *top, const char *path);

/* Whether git ignores it, be it a link or not. Outside a repository nothing is ignored. */
gboolean own_files_ignore(const char *top, const char *path);

/* Whether git tracks the file that `path` leads to. */
gboolean own_files_track(const char *top, const char *path);

/* The lines of a text file that git's index does not have. NULL outside a repository. */
char *own_files_read_unstaged(const char *path);
