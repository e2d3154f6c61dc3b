/* The traces that earlier imports have left in one place. They are known by their own `start`
 * events, so there is no list to fall out of step with them. */
#pragma once

#include "recorder/import/transcript.h"

typedef struct Earlier Earlier;

/* `path` is a folder, or one trace. It need not exist. */
Earlier *earlier_new(const char *path);
void earlier_free(Earlier *earlier);

void earlier_add(Earlier *earlier, const char *trace);

/* The trace of a session that has not changed since, or NULL. The last two are as a SessionVisitor
 * is told them. Borrowed, as is the next. */
const char *earlier_find_unchanged(const Earlier *earlier, const char *source, const char *id,
                                   const char *stamp);

/* A trace of the same session, even from another copy of its file; or NULL. `can_replace` is set if
 * the transcript should take its place, which loses nothing; else the trace has all of it. */
const char *earlier_find_session(const Earlier *earlier, const Transcript *transcript,
                                 gboolean *can_replace);
