/* The difference between two texts, in the unified format that patch(1) reads. */
#pragma once

#include <glib.h>

/* NULL stands for no file. Returns NULL if either holds a NUL byte. */
char *unified_diff(const char *path, GBytes *before, GBytes *after);
