/* Turns a harness's own transcript into a trace (docs/import.md). */
#pragma once

#include <glib.h>

/* Writes a new trace at `trace_path`, or in the store if that is NULL, and returns its path.
 * Sentences for the user are added to `notes`: any warnings, and then a summary. */
char *import_transcript(const char *path, const char *trace_path, GPtrArray *notes, GError **error);
