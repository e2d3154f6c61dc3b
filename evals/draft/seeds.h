/* The files that a drafted scenario starts with. A trace does not hold the files that the work
 * began with, and they are private, so placeholders stand in. Paths are a scenario's.
 *
 * Each function notes what a step does to a path, provides what that needs, and returns the effect
 * that would show it. That is NULL where an earlier step has changed the path, since the control
 * runs each step by itself. */
#pragma once

#include "base/json.h"

typedef struct Seeds Seeds;

Seeds *seeds_new(void);
void seeds_free(Seeds *seeds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Seeds, seeds_free)

/* An object of texts by path. Borrowed. */
const cJSON *seeds_files(const Seeds *seeds);

void seeds_enter(Seeds *seeds, const char *folder);
cJSON *seeds_read(Seeds *seeds, const char *path);
/* `text` is NULL if it is not known. */
cJSON *seeds_write(Seeds *seeds, const char *path, const char *text);
cJSON *seeds_edit(Seeds *seeds, const char *path, const char *old, const char *new);
cJSON *seeds_delete(Seeds *seeds, const char *glob, gboolean tree);
