/* The options that `check --history` and `suggest` share. */
#pragma once

#include "history/history.h"

typedef struct {
    char *since;
    char *folder;
} HistoryOptions;

extern HistoryOptions history_options;

/* clang-format off */
#define HISTORY_OPTIONS                                                                            \
    {"since", 0, 0, G_OPTION_ARG_FILENAME, &history_options.since,                                 \
     "only history from a date, or an age such as 30d", "WHEN"},                                   \
    {"in", 0, 0, G_OPTION_ARG_FILENAME, &history_options.folder,                                   \
     "take it from the transcripts and traces in DIR", "DIR"}
/* clang-format on */

/* Gathers the history that the options name, and warns of what was left out. Fails with
 * ERROR_INPUT, and says where it looked, if that has no call. */
History *history_options_gather(GError **error);
