/* The globs that find policy. `*`, `?` and `[…]` stay within one name, and the name `**` stands for
 * any number of folders or, at the end, for every file below.
 *
 * A harness that picks files by their ending reads hidden ones too. In a folder that is taken whole
 * a hidden file is more likely to be a .env than policy, so a name that is only stars matches none.
 * `**` never enters .git or node_modules. */
#pragma once

#include <glib.h>

/* The paths that exist below `folder`, which is no pattern, in the order of their names. A link
 * that leads nowhere does not exist. */
GStrv glob_find(const char *folder, const char *glob);

/* Whether the glob matches the relative `path`, or a folder that holds it. */
gboolean glob_matches(const char *glob, const char *path);

/* The length of the folders that a glob starts with, up to its first name with a wildcard. It is
 * the whole length if it has none. */
size_t glob_fixed_len(const char *glob);
