/* What a recording keeps of the user's files beside their policy, for a replay to put back. */
#pragma once

#include "base/arena.h"
#include "policy/finder.h"
#include "trace/event_start.h"

/* Each list ends at these, and has no file that is not text, is larger than EVENT_FILE_MAX_BYTES,
 * or holds credentials by its name. */
#define HOME_FILES_MAX_BYTES (4 << 20)
#define HOME_FILES_MAX_COUNT 1000

/* Sets `memory_folder`, `memory_files` and `hook_files`, which belong to `arena`. `policy` is of
 * FoundFile. `start` has its command, which may hold settings. */
void home_files_read(EventStart *start, const Profile *profile, const Settings *settings,
                     const GPtrArray *policy, Arena *arena);

/* Whether `file`, one of `policy`, is data of a plugin's skill that no hook or script outside the
 * skills names. */
gboolean home_files_is_skill_data(const GPtrArray *policy, const FoundFile *file);
