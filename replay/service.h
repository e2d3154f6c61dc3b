/* The backend of `replay --listen`: the recorded bytes for a request that matches, and an error in
 * its API's shape for one that does not. */
#pragma once

#include <uv.h>

#include "net/backend.h"
#include "replay/recording.h"

/* Beyond this many, requests that did not match are only counted. */
#define SERVICE_MAX_REPORTED 100

typedef struct Service Service;

/* Everything is borrowed. */
typedef struct {
    const Recording *recording;
    gboolean paced;
    gboolean loose;
    /* Gets each thing that the user should hear of, when it happens. */
    void (*warn)(const char *format, ...) G_GNUC_PRINTF(1, 2);
} ServiceOptions;

Service *service_new(uv_loop_t *loop, const ServiceOptions *options, GError **error);
void service_free(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_free)

HttpBackend *service_backend(Service *service);

/* What `replay --listen --json` prints at the end. */
cJSON *service_summary(const Service *service);
