/* Writes the `memory_write` and `files` events. */
#pragma once

#include "harness/profile.h"
#include "recorder/journal.h"
#include "recorder/places.h"

/* Each list of a `files` event is cut at this length. */
#define WATCHER_MAX_LISTED_PATHS 1000

typedef struct Watcher Watcher;

/* Notes how the files stand. All is borrowed. Without a profile, AGENTS.md and the like count as
 * memory. */
Watcher *watcher_new(Journal *journal, const Profile *profile, const RecorderPlaces *places);
void watcher_free(Watcher *watcher);

/* Writes what changed since the last check and before `until_us` (real time). `suspects` holds the
 * Calls that may have been running meanwhile. */
void watcher_check(Watcher *watcher, const GPtrArray *suspects, gint64 until_us);
