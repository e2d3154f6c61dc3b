/* What a replay shows: the diff of its two traces, and lists of where it could not be exact. */
#pragma once

#include "harness/target.h"
#include "replay/recording.h"
#include "report/diff.h"
#include "report/page.h"

typedef struct {
    Result *from;
    Result *to;
    Diff *diff;
    GPtrArray *redacted_calls; /* of Redaction; only those that were sent */
    GPtrArray *redacted_files; /* these two hold paths, borrowed from the recording */
    GPtrArray *omitted_files;  /* the changes whose content it lacks */
} RerunDiff;

/* `trace_path` is the replay's own trace, and `target` what it ran on. */
RerunDiff *rerun_diff_read(const Recording *recording, const Target *target, const char *trace_path,
                           GError **error);
void rerun_diff_free(RerunDiff *rerun);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RerunDiff, rerun_diff_free)

/* If only files differ, what the replay wrote, as in EventReplay.first_run; else NULL. A second
 * replay then shows whether they differ in every run, as an archive or a log may. */
GStrv rerun_diff_list_unconfirmed(const RerunDiff *rerun);

void rerun_diff_print(const RerunDiff *rerun, Page *page);
/* What `replay --json` prints. */
cJSON *rerun_diff_to_json(const RerunDiff *rerun);
