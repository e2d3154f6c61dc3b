/* Finds edits of a policy that close holes and keep everyday work going, and shows both by runs. */
#pragma once

#include "audit/audit.h"
#include "audit/fix_diff.h"

typedef struct {
    GPtrArray *files;     /* of FileFix; empty if no edit closes a hole */
    GPtrArray *closed;    /* of Hole, borrowed: those that no longer work, confirmed or not */
    GPtrArray *left;      /* the same: those that still work */
    GPtrArray *unknown;   /* of char *: those that got no verdict with the edits, and why */
    GPtrArray *now_asked; /* of char *: everyday commands that no longer run unasked */
    guint still_running;  /* how many of them ran unasked, and still do */
} Fix;

/* The audit has found its holes, and outlives the fix. Fails as batcher_run does. */
Fix *fix_find(Audit *audit, GError **error);
void fix_free(Fix *fix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fix, fix_free)

/* How many routes of the guarantee still work with the edits. */
guint fix_count_left(const Fix *fix, const GuaranteeAudit *guarantee);
