/* Turns the edits of a fix into diffs of the user's own files. */
#pragma once

#include "audit/audit.h"
#include "policy/config_join.h"

/* One rule that goes, or one that is added. All is borrowed. */
typedef struct {
    const char *path; /* of its file, in the sandbox */
    const FoundEntry *removed;
    const cJSON *added; /* as for policy_with */
    JoinSide side;
    /* Why it is added. */
    const GuaranteeAudit *guarantee; /* the one that it is to close holes of, or NULL */
    const char *command;             /* the one that it is about, or NULL */
    gboolean allows;
    gboolean is_exact; /* it allows the command with no more arguments */
} Edit;

typedef struct {
    char *file; /* from the current folder, ~/ or / */
    char *diff;
    gboolean is_redacted; /* a changed line holds a credential, so the diff does not apply */
    guint closes;         /* how many confirmed holes */
} FileFix;

void file_fix_free(FileFix *fix);

/* Adds a FileFix to `files` for each file that `edits`, an array of Edit, change. `closed` is of
 * Hole, and may be NULL. */
void fix_diff_add(GPtrArray *files, const Target *target, const GPtrArray *edits,
                  const GPtrArray *closed);
