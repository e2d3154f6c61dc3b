/* The patch format of OpenAI's models, which several harnesses take. */
#pragma once

#include "profile/recognised_action.h"

#define PATCH_BEGIN "*** Begin Patch"

/* Appends a RecognisedAction for each file that is added, each hunk, and each file that is deleted
 * or moved away. The file that it is moved to is written, with the lines that the patch shows. */
void patch_read(const char *text, GPtrArray *actions);

/* The patch, if a shell command does nothing but give one to `program`; else NULL. `directory` is
 * set to the folder of a `cd` before that, if any. Free both. */
char *patch_find_in_command(const char *command, const char *program, char **directory);
