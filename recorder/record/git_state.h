/* What Git knows of a workspace: its commit, the files that differ from it, and its refs. */
#pragma once

#include "base/arena.h"
#include "trace/event_start.h"

/* What lies beyond these, or EVENT_FILE_MAX_BYTES, is marked as omitted, or not listed. */
#define GIT_STATE_MAX_TOTAL_BYTES (4 << 20)
#define GIT_STATE_MAX_CHANGES 1000
#define GIT_STATE_MAX_REFS 2000

/* Outside a repository it has only `path`, which is borrowed. The rest belongs to `arena`. */
EventWorkspace git_state_read(const char *path, Arena *arena);
