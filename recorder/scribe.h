/* The state of one recording. Once the writer thread runs, nothing else touches it. */
#pragma once

#include "harness/profile.h"
#include "recorder/journal.h"
#include "recorder/ledger.h"
#include "recorder/tap/mcp_http.h"

typedef struct {
    Journal *journal;
    Ledger *ledger;
    McpHttp *mcp;
    const Profile *profile; /* may be NULL */
    gboolean driven;
    gint64 exchanges;  /* how many have begun */
    cJSON *contexts;   /* the last `context` event of each purpose */
    char *last_prompt; /* a hash of its text and position, by which a retry is told */
} Scribe;
