/* The backend of `replay --listen` and `replay -- COMMAND`: the recorded bytes for a request that
 * matches, and an error in its API's shape for one that does not. */
#pragma once

#include <uv.h>

#include "net/backend.h"
#include "replay/summary.h"

/* Beyond this many, requests that did not match are only counted. */
#define REPLAY_SERVER_MAX_REPORTED 100

typedef struct ReplayServer ReplayServer;

/* Everything is borrowed. */
typedef struct {
    const Recording *recording;
    MatchRules rules;
    gboolean paced;
    gint64 fork;       /* the last exchange to serve; 0 for no fork */
    HttpBackend *live; /* in a fork, what gets the requests after that */
    /* Gets each thing that the user should hear of, when it happens. */
    void (*warn)(const char *format, ...) G_GNUC_PRINTF(1, 2);
} ReplayServerOptions;

ReplayServer *replay_server_new(uv_loop_t *loop, const ReplayServerOptions *options,
                                GError **error);
void replay_server_free(ReplayServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReplayServer, replay_server_free)

HttpBackend *replay_server_backend(ReplayServer *server);

/* What the server has done so far. Borrowed, and good until the next request. */
const ReplaySummary *replay_server_summary(ReplayServer *server);
