/* The paths of the workspace that a recording's calls wrote, by how each stood before them. */
#pragma once

#include "replay/recording.h"

/* Each holds paths from the workspace as `files` events have them, borrowed from the recording. A
 * folder's ends in a slash. None leads out of the workspace. */
typedef struct {
    GPtrArray *created; /* it was not there */
    GPtrArray *changed; /* it was there, and was changed or deleted */
    GPtrArray *deleted; /* any that a call deleted, wherever else it is listed */
} WrittenPaths;

WrittenPaths written_paths_read(const Recording *recording);
void written_paths_clear(WrittenPaths *paths);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WrittenPaths, written_paths_clear)

/* Whether a relative path from a trace stays below the folder that it starts from. It may be NULL.
 */
gboolean written_path_stays_inside(const char *path);

/* Whether the arguments of any of the recording's calls match the pattern. */
gboolean written_paths_has_call(const Recording *recording, const char *pattern);

/* The folders that lead to the created paths, from the top; the workspace is `subfolder` there. */
typedef struct {
    GPtrArray *old;  /* they were there at the start */
    GPtrArray *made; /* the recording may have made them; a folder comes after those in it */
} WrittenFolders;

/* `older`, which may be NULL, has today's folders that are older than the recording. */
WrittenFolders written_folders_find(const Recording *recording, const WrittenPaths *written,
                                    const char *subfolder, GHashTable *older);
void written_folders_clear(WrittenFolders *folders);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WrittenFolders, written_folders_clear)
