/* Where a target's files are on this machine. */
#pragma once

#include "harness/target.h"

/* The absolute path of the file that the sandbox's `path` is copied from, or is written in. For one
 * that the target lacks, it is where the user would put it. */
char *source_find(const Target *target, const char *path);
/* The sandbox's `path` as a target writes it. */
char *source_name_copy(const Target *target, const char *path);

/* An absolute path from the current folder, if it lies below that; else from `home`, such as "~",
 * if that is given and it lies in the user's. Any other text stays as it is. */
char *source_shorten(const char *path, const char *home);
