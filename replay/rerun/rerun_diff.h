/* What a replay shows: the diff of the two traces, less what is the replay's own doing. */
#pragma once

#include "replay/rerun/script.h"
#include "report/diff.h"
#include "report/page.h"
#include "sandbox/layout.h"

typedef struct {
    char *subject; /* a call's id, or a path */
    char *text;
} RerunNote;

typedef struct {
    Result *from;
    Result *to;
    Diff *diff;
    GPtrArray *sandbox;        /* of RerunNote: why the sandbox made a call fail */
    GPtrArray *assumed;        /* of RerunNote: the reviewer's verdict that was supplied */
    GPtrArray *redacted_calls; /* of Redaction; only those that were sent */
    GPtrArray *redacted_files; /* these two hold paths, borrowed from the recording */
    GPtrArray *omitted_files;  /* the changes whose content it lacks */
    char *broken_hook;         /* why a hook of the target's cannot run in the sandbox, or NULL */
    gboolean set_aside;        /* a difference was put down to the sandbox */
} RerunDiff;

/* `trace_path` is the replay's own trace, and `layout` that of its run. */
RerunDiff *rerun_diff_read(const ReplayScript *script, const char *trace_path, const Layout *layout,
                           GError **error);
void rerun_diff_free(RerunDiff *rerun);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RerunDiff, rerun_diff_free)

ResultStatus rerun_diff_status(const RerunDiff *rerun);
void rerun_diff_print(const RerunDiff *rerun, Page *page);
/* What `replay --json` prints. */
cJSON *rerun_diff_to_json(const RerunDiff *rerun);
