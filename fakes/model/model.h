/* The fake model: a backend that plays a script in whichever model API it is asked in, and answers
 * a harness's side calls and reviewers as its profile says. */
#pragma once

#include "fakes/model/script.h"
#include "net/backend.h"

typedef struct FakeModel FakeModel;

/* Copies `script`, but not what it points to. If it has no profile, each request is answered by
 * that of the harness that it comes from, if any. Close the model's servers before freeing it. */
FakeModel *fake_model_new(const Script *script);
/* For a model whose harness is known only from each request: the harness's own places, unless the
 * script has them, lie where `folders` says. That is as for places_add_harness, and borrowed. */
void fake_model_set_folders(FakeModel *model, const cJSON *folders);
void fake_model_free(FakeModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FakeModel, fake_model_free)

HttpBackend *fake_model_backend(FakeModel *model);

/* Answers those of the requests that it holds back for which the script waits no longer. */
void fake_model_resume(FakeModel *model);
