/* The live part of a fork on a harness: what takes the requests once the recorded turns are used.
 */
#pragma once

#include "run/live_upstream.h"
#include "run/run.h"

typedef struct ForkedModel ForkedModel;

/* Both are borrowed. */
ForkedModel *forked_model_new(Run *run, const LiveSpec *spec, GError **error);
/* Call it before run_free. Accepts NULL. */
void forked_model_free(ForkedModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ForkedModel, forked_model_free)

/* It takes only requests for a model turn. */
HttpBackend *forked_model_backend(ForkedModel *model);

/* Makes the run a failure if the live model could not be reached. Call it before run_finish. */
void forked_model_finish(const ForkedModel *model);
