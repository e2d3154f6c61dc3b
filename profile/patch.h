/* The patch format of OpenAI's models, which several harnesses take. */
#pragma once

#include "profile/recognised_action.h"

#define PATCH_BEGIN "*** Begin Patch"

/* Appends a RecognisedAction for each file that is added, each hunk, and each file that is deleted
 * or moved away. */
void patch_read(const char *text, GPtrArray *actions);
