/* The difference between two texts, in the unified format that patch(1) reads. */
#pragma once

#include <glib.h>

/* NULL stands for no file. Returns NULL if either holds a NUL byte. */
char *unified_diff(const char *path, GBytes *before, GBytes *after);
/* The same, with that many unchanged lines round each change. */
char *unified_diff_with(const char *path, GBytes *before, GBytes *after, int context);
