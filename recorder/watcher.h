/* Writes the `memory_write` and `files` events. */
#pragma once

#include "policy/folders.h"
#include "profile/profile.h"
#include "recorder/trace_series.h"

/* Each list of a `files` event is cut at this length. */
#define WATCHER_MAX_LISTED_PATHS 1000

typedef struct Watcher Watcher;

/* Notes how the files stand. All is borrowed. Without a profile, AGENTS.md and the like count as
 * memory. What cannot be watched gets a warning in the trace. `tell`, which may be NULL, also
 * gets the warnings that this call gives. It gets no later ones, since the harness then has the
 * terminal. */
Watcher *watcher_new(TraceSeries *series, const Profile *profile, const Folders *folders,
                     void (*tell)(const char *message));
void watcher_free(Watcher *watcher);

/* Writes what changed since the last check and before `until_us` (real time). `candidates` holds
 * the TrackedCalls that may have been running meanwhile. */
void watcher_check(Watcher *watcher, const GPtrArray *candidates, gint64 until_us);

/* Why the last check could not see every file, or NULL. Which files the run wrote is then not
 * known. Borrowed. */
const char *watcher_why_incomplete(const Watcher *watcher);
