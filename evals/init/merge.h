/* Writing a target again without undoing what a person did to it. The file carries, in a comment, a
 * hash of each entry that `init` wrote, so each entry is known to be theirs or ours. */
#pragma once

#include "harness/policy_copy.h"

typedef struct {
    char *text;  /* what the file is to hold */
    cJSON *root; /* the same as data */
    /* The file has no hashes, and an entry that is replaced may have been edited. */
    gboolean may_undo;
} MergedTarget;

void merged_target_clear(MergedTarget *merged);

/* Lays `fresh` over the target in `file`, if there is one, and notes what is kept. With
 * `pins_version`, the version of `fresh` wins. Fails, with ERROR_INPUT, if the file is no target or
 * if both sides have changed one of its files. */
gboolean merge_target(PolicyCopy *copy, const char *file, const cJSON *fresh, gboolean pins_version,
                      MergedTarget *merged, GError **error);
