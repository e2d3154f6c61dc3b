/* A target's `home`, `workspace` and `repository`. */
#pragma once

#include "base/arena.h"
#include "harness/target_reader.h"
#include "sandbox/layout.h"

extern const Schema target_repository_schema;

/* The layout and its paths are the arena's. NULL on failure. */
const Layout *target_layout_read(const TargetReader *reader, Arena *arena);

/* Whether a target may lie anywhere: it names no places, and not the default ones either. */
gboolean target_layout_is_free(const cJSON *data);
