/* Where a session of Gemini CLI took place. The session has no field for that, only `hash`: the
 * SHA-256 of the path. Each function returns a path for the caller to free, or NULL. */
#pragma once

#include "base/json.h"

/* From what Gemini CLI keeps in the folders above the session's file. */
char *gemini_workspace_from_store(const char *hash, const char *session_path);
/* From the text with which it introduces a session to the model. */
char *gemini_workspace_from_context(const char *text);
/* From the absolute paths among the members or elements of `values`, and the folders above them. */
char *gemini_workspace_from_paths(const char *hash, const cJSON *values);
