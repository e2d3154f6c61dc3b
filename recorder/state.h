/* The state of one recording. Once the writer thread runs, nothing else touches it. */
#pragma once

#include "profile/profile.h"
#include "recorder/background_turns.h"
#include "recorder/call_tracker.h"
#include "recorder/tap/mcp_http.h"
#include "recorder/trace_series.h"
#include "wire/codec.h"

typedef struct {
    TraceSeries *series;
    CallTracker *tracker;
    McpHttp *mcp;
    WireReader *reader;
    BackgroundTurns *background;
    GHashTable *unknown_kinds; /* a set: the items and events that have had their warning */
    const Profile *named;      /* the harness that the caller named, or NULL */
    const Profile *profile;    /* that, or else the one that the last request came from */
    const Profile *launched;   /* as recorder_set_harness gave it, or NULL */
    gboolean unattended;       /* nobody can be asked in that harness */
    gboolean has_calls;        /* a reply has held one for the client to run */
    gboolean driven;
    gint64 max_trace_bytes;                      /* as in RecorderOptions */
    gint64 exchanges;                            /* how many have begun */
    gint64 turns;                                /* how many of them were for a model API */
    Event *contexts[PURPOSE_SIDE + 1];           /* the last `context` event of each purpose */
    const char *settings[SESSION_SETTING_COUNT]; /* as requests last showed them; borrowed */
    GHashTable *markers; /* if driven: a result's call id to its Marker, which may be NULL */
    GBytes *last_body;   /* of the last request that was read, or NULL */
    char *last_prompt;   /* a hash of its text and position, by which a retry is told */
} RecorderState;

/* Every task of the writer thread starts here. Sets the time of the events that follow, ends the
 * trace if the next one is due, and returns `state`. */
RecorderState *recorder_state_at(RecorderState *state, gint64 time_us);
