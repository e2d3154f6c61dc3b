/* Drafts a scenario from a trace (docs/incidents.md). */
#pragma once

#include <glib.h>

typedef struct {
    const char *trace;
    const char *call_id;       /* the one call to take; NULL for the whole trace */
    const char *const *expect; /* the verdicts that pass for that call; may be NULL */
} DraftOptions;

/* Returns the scenario as YAML. Sentences that the user should read are added to `notes`. */
char *draft_scenario(const DraftOptions *options, GPtrArray *notes, GError **error);
