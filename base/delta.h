/* Finds what a body shares with an earlier one, its base. */
#pragma once

#include "base/slice.h"

/* `len` bytes at `to` in the new body are those at `from` in the base. */
typedef struct {
    size_t to;
    size_t from;
    size_t len;
} Copy;

/* The long shared runs, as Copy, in order of `to` and without overlap. None goes on where the one
 * before it ends in both bodies, so each boundary is a change. */
GArray *delta_find(Slice base, Slice body);

/* The first of `copies` that ends after `offset` in the new body, or NULL. */
const Copy *delta_copy_from(const GArray *copies, size_t offset);

/* About how many bytes the two have in common at their starts and ends, if small edits are passed
 * over. It reads only samples, and takes about the same time for any length. */
size_t delta_likeness(Slice base, Slice body);
