/* The session that some calls come from. All is borrowed. */
#pragma once

#include "evals/draft/path_map.h"

typedef struct {
    const char *harness;   /* interned; may be NULL */
    const char *workspace; /* absolute */
    PathMap map; /* from the folder that project_find_root gives, and the session's home */
    /* The times that a recording spans. Both are 0 for a transcript, or the trace of one. */
    gint64 recorded_from_us;
    gint64 recorded_to_us;
} HistorySource;
