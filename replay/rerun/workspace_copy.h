/* Brings the user's folder, as it is today, into a rootfs. A large folder of installed packages is
 * not copied: it becomes a layered mount, so commands can change it and the user's own stays. */
#pragma once

#include "replay/rerun/written_paths.h"
#include "run/testbed.h"

/* Everything is borrowed. */
typedef struct {
    const char *source;    /* the host folder; the top of its checkout, if it is in one */
    const char *top;       /* where it goes in the sandbox; it must be empty */
    const char *git;       /* where the folder with its history goes; it must not be there */
    const char *subfolder; /* the workspace, from `top`; "" for the top itself */
    const Recording *recording;
    const WrittenPaths *written;
} WorkspaceCopySpec;

typedef struct {
    GPtrArray *layers; /* of SandboxMount: the folders that are not copied */
    GHashTable
        *older; /* the folders, from the top, that are known to be older than the recording */
} WorkspaceCopy;

/* Nothing may have run in the rootfs yet. */
WorkspaceCopy *workspace_copy_new(const Rootfs *rootfs, const WorkspaceCopySpec *spec,
                                  GError **error);
void workspace_copy_free(WorkspaceCopy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkspaceCopy, workspace_copy_free)

/* Has each later sandbox of the testbed show the folders that were not copied. */
void workspace_copy_mount(WorkspaceCopy *copy, Testbed *testbed);

/* The host folder with the history of the checkout at `source`, or NULL. If that is a linked
 * worktree, `worktree` gets its name there. `worktree` may be NULL. */
char *workspace_copy_find_git(const char *source, char **worktree);
