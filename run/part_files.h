/* The files of a run whose scenario joins several. Each part starts from the target's files and its
 * own, whatever the parts before it did. */
#pragma once

#include "run/testbed.h"

typedef struct PartFiles PartFiles;

/* Call it on a testbed that has no scenario's files yet. The testbed is borrowed. */
PartFiles *part_files_new(Testbed *testbed, GError **error);
void part_files_free(PartFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PartFiles, part_files_free)

/* Takes the files as they now are for those that the part starts from. A harness may write to its
 * settings as it starts. */
gboolean part_files_settle(PartFiles *files, GError **error);

/* Undoes what has happened since the last call, and puts the files of `part` in place, which is
 * borrowed. Fails if the harness may no longer decide as a new one would, as when its policy was
 * changed. */
gboolean part_files_enter(PartFiles *files, const Scenario *part, GError **error);
