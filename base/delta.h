/* Finds what a body shares with an earlier one. */
#pragma once

#include "base/slice.h"

/* `len` bytes at `to` in the new body are those at `from` in the base. */
typedef struct {
    size_t to;
    size_t from;
    size_t len;
} Copy;

/* The long shared runs, as Copy, in order of `to` and without overlap. */
GArray *delta_find(Slice base, Slice body);

/* The length of the common prefix and suffix: a quick guess at how alike two bodies are. */
size_t delta_likeness(Slice base, Slice body);
