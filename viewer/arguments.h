/* A tool call's arguments, whose shape is the tool's own. */
#pragma once

#include "viewer/buffer.h"

/* Shows an edit or a patch as a diff, and the rest as a tree. Adds nothing for NULL. */
void arguments_describe(Buffer *buffer, const cJSON *arguments);
