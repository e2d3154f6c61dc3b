/* The paths by which a profile picks values out of settings. Steps are joined by dots, and each is
 * a key, a position in a list, or one of these:
 *
 *   *          every member; those of an object from the longest key to the shortest
 *   <folder>   the members named for the workspace or a parent of it, the nearest first
 *   <enabled>  the members that are neither false nor have `enabled: false`
 *   {{name}}   the members whose key is a line of that value
 *   <key>      as the last step, the key in place of the value */
#pragma once

#include "base/json.h"

/* The text of each value at `path`. `values` has the `workspace` and the other placeholders. */
GStrv dotted_path_texts(const cJSON *tree, const char *path, const cJSON *values);

/* A string as it is, and anything else as JSON. NULL for NULL and for null. */
char *dotted_path_text(const cJSON *value);
