/* The backend of `replay --listen`: the recorded bytes for a request that matches, and an error in
 * its API's shape for one that does not. */
#pragma once

#include <uv.h>

#include "net/backend.h"
#include "replay/recording.h"

/* Beyond this many, requests that did not match are only counted. */
#define REPLAY_SERVER_MAX_REPORTED 100

typedef struct ReplayServer ReplayServer;

/* Everything is borrowed. */
typedef struct {
    const Recording *recording;
    gboolean paced;
    gboolean loose;
    /* Gets each thing that the user should hear of, when it happens. */
    void (*warn)(const char *format, ...) G_GNUC_PRINTF(1, 2);
} ReplayServerOptions;

typedef struct {
    guint served;
    guint repeated;   /* of those served */
    guint improvised; /* side calls that the trace lacks, which got a made-up reply */
    guint unmatched;
    GPtrArray *differences; /* of Difference: the first of the unmatched */
    GPtrArray *redacted;    /* of Redaction: in the replies that were served */
    GPtrArray *unused;      /* of RecordedExchange: as from matcher_unused */
} ReplaySummary;

ReplayServer *replay_server_new(uv_loop_t *loop, const ReplayServerOptions *options,
                                GError **error);
void replay_server_free(ReplayServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReplayServer, replay_server_free)

HttpBackend *replay_server_backend(ReplayServer *server);

/* What the server has done so far. Borrowed, and good until the next request. */
const ReplaySummary *replay_server_summary(ReplayServer *server);
/* What `replay --listen --json` prints at the end. */
cJSON *replay_summary_to_json(const ReplaySummary *summary);
