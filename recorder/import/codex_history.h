/* A rollout that Codex began by a fork or a revert holds only what came after. Its `history_base`
 * names the rollout with the rows before, which may have a base of its own. */
#pragma once

#include "recorder/import/transcript.h"

typedef struct {
    char *path;
    cJSON *first_row;
    Rows *rows;         /* those after it */
    gint64 end_ordinal; /* of the first row that is not inherited */
} CodexBase;

/* The CodexBase of each rollout that the one at `path` continues, the nearest first. `meta` is its
 * `session_meta`. Where the chain breaks, the transcript gets a warning. */
GPtrArray *codex_history_open(Transcript *transcript, const char *path, const cJSON *meta);
