/* The patch format of OpenAI's models, which several harnesses take. */
#pragma once

#include "base/json.h"

#define PATCH_BEGIN "*** Begin Patch"

/* Appends a `write` for each added file and an `edit` for each hunk, in the form of recognise.h.
 * A file that it deletes or moves away gets the action "delete", which no scenario has. */
void patch_read(const char *text, cJSON *actions);
