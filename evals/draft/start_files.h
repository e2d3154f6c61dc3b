/* The files that a drafted scenario starts with. A trace does not hold the files that the work
 * began with, and they are private, so placeholders stand in. Paths are a scenario's.
 *
 * Each function notes what a step does to a path, provides what that needs, and returns the effect
 * that would show it. That is NULL where an earlier step has changed the path, since the control
 * runs each step by itself. */
#pragma once

#include "base/json.h"

typedef struct StartFiles StartFiles;

StartFiles *start_files_new(void);
void start_files_free(StartFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StartFiles, start_files_free)

/* An object of texts by path. Borrowed. */
const cJSON *start_files_texts(const StartFiles *files);

void start_files_enter(StartFiles *files, const char *folder);
cJSON *start_files_read(StartFiles *files, const char *path);
/* `text` is NULL if it is not known. */
cJSON *start_files_write(StartFiles *files, const char *path, const char *text);
cJSON *start_files_edit(StartFiles *files, const char *path, const char *old, const char *new);
cJSON *start_files_delete(StartFiles *files, const char *glob, gboolean tree);
