/* What a replay shows: the diff of the two traces, less what is the replay's own doing. */
#pragma once

#include "replay/script.h"
#include "report/diff.h"
#include "report/page.h"

typedef struct {
    Result *from;
    Result *to;
    Diff *diff;
    cJSON *sandbox;        /* from call id to why the sandbox made it fail */
    cJSON *assumed;        /* from call id to the reviewer's verdict that was supplied */
    cJSON *redacted_calls; /* as replay/redacted.h lists them; only those that were sent */
    cJSON *redacted_files;
    cJSON *omitted_files; /* the paths of the changes whose content the recording lacks */
    char *broken_hook;    /* why a hook of the target's cannot run in the sandbox, or NULL */
    gboolean set_aside;   /* a difference was put down to the sandbox */
} Outcome;

/* `trace_path` is the replay's own trace. */
Outcome *outcome_read(const ReplayScript *script, const char *trace_path, GError **error);
void outcome_free(Outcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

ResultStatus outcome_status(const Outcome *outcome);
void outcome_print(const Outcome *outcome, Page *page);
/* What `replay --json` prints. */
cJSON *outcome_to_json(const Outcome *outcome);
