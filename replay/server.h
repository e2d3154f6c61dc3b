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

ReplayServer *replay_server_new(uv_loop_t *loop, const ReplayServerOptions *options,
                                GError **error);
void replay_server_free(ReplayServer *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReplayServer, replay_server_free)

HttpBackend *replay_server_backend(ReplayServer *service);

/* What `replay --listen --json` prints at the end. */
cJSON *replay_server_summary(const ReplayServer *service);
