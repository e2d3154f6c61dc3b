/* Files built into the program by scripts/embed. A table ends with a row whose name is NULL. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    const char *data; /* followed by a NUL, which len does not count */
    size_t len;
} Builtin;

const Builtin *builtin_find(const Builtin *table, const char *name);
