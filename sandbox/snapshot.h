/* A copy in memory of a sandbox's writable files, by which they can be put back as they were. It
 * follows no link, so programs may be running in the sandbox meanwhile. */
#pragma once

#include "sandbox/rootfs.h"

/* Files beyond this much are only noted, so a change to one is seen but cannot be undone. */
#define SNAPSHOT_MAX_BYTES (8 << 20)

typedef struct Snapshot Snapshot;

/* Both are borrowed. `spared` are globs for absolute paths that are neither copied nor put back. */
Snapshot *snapshot_take(const Rootfs *rootfs, const char *const *spared, GError **error);
void snapshot_free(Snapshot *snapshot);

/* Adds each path that it had to put back or remove to `changed`, an array that owns them. Fails if
 * a change cannot be undone, as when the workspace itself was removed. */
gboolean snapshot_restore(const Snapshot *snapshot, GPtrArray *changed, GError **error);
