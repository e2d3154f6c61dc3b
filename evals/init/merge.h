/* Writing a target again without undoing what a person did to it. The file carries, in a comment, a
 * hash of each entry that `init` wrote, so each entry is known to be theirs or ours. */
#pragma once

#include "policy/survey.h"

typedef struct {
    char *text;    /* what the file is to hold */
    cJSON *target; /* the same as data */
    gboolean
        may_undo; /* the file has no hashes, and an entry that is replaced may have been edited */
} Merged;

void merged_clear(Merged *merged);

/* Lays `fresh` over the target in `file`, if there is one, and notes what is kept. With
 * `pins_version`, the version of `fresh` wins. Fails, with ERROR_INPUT, if the file is no target or
 * if both sides have changed one of its files. */
gboolean merge_target(Survey *survey, const char *file, const cJSON *fresh, gboolean pins_version,
                      Merged *merged, GError **error);
