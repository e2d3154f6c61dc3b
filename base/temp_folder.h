/* Temporary folders on the host, for the files of sandboxes and for other throw-away files. */
#pragma once

#include <glib.h>

/* A new private folder among the temporary files, for the caller to remove. If the process is
 * killed first, the next one to make such a folder removes it. Call both from the main thread. */
char *temp_folder_new(GError **error);

/* Removes a host folder and all below it, whatever its depth and modes, following no link. */
gboolean temp_folder_remove(const char *folder, GError **error);
