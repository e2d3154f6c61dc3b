/* A fork and its parent. */
#pragma once

#include <glib.h>

/* The parent of a finished fork: where it was, or else beside the fork under its name. NULL for any
 * other file, and then `gone` is set to the parent's path if there was one. */
char *fork_find_parent(const char *path, char **gone);

/* The set of the ids of the calls that `parent` made up to this exchange. */
GHashTable *fork_shared_calls(const char *parent, gint64 exchange);
