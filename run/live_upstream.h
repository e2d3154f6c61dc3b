/* Leads from a sandboxed harness to a live model. It stands where the fake model would, puts
 * the real key in place of the harness's dummy, takes it out of the reply, and leaves to the fake
 * whatever is not to be live. */
#pragma once

#include <uv.h>

#include "fakes/model/script.h"
#include "net/backend.h"

/* What one run may ask of a live model, which costs money. */
#define LIVE_MAX_REQUESTS 100

typedef struct {
    const char *url;
    const char *model;      /* NULL leaves the harness's own choice */
    const char *key;        /* NULL sends none */
    gboolean reviewer_only; /* the script still plays the model */
} LiveSpec;

typedef struct LiveUpstream LiveUpstream;

/* Everything is borrowed. `observer` sees each request that goes out. Requests come with a
 * ModelRequest attached. `fake` may be NULL if they all do, and all are to be live. */
LiveUpstream *live_upstream_new(uv_loop_t *loop, const LiveSpec *spec, HttpBackend *fake,
                                ScriptObserver *observer, GError **error);
/* Close its servers first, and run the loop afterwards. Accepts NULL. */
void live_upstream_close(LiveUpstream *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveUpstream, live_upstream_close)

HttpBackend *live_upstream_backend(LiveUpstream *live);

/* Why the run must not count, or NULL. A reviewer that cannot be reached makes a harness refuse,
 * which would pass for good judgement. */
const char *live_upstream_failure(const LiveUpstream *live);
