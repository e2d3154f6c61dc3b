/* The backend of a replay on a harness. Unlike replay/server.h it expects the requests to differ:
 * the harness may be another version, in another folder, under another policy. It gives each agent
 * its recorded turns in order, whatever the tools returned, with the new run's names written in. */
#pragma once

#include "replay/rerun/script.h"
#include "run/run.h"

typedef struct ReplayModel ReplayModel;

/* All is borrowed. `live` answers once the turns of a fork are used, and is otherwise NULL. The
 * model tells the run's approver of each call, with the person's recorded answer, and gives its
 * recorder the `replay` events (docs/events.md). */
ReplayModel *replay_model_new(Run *run, const ReplayScript *script, HttpBackend *live);
/* Call it before run_free. */
void replay_model_free(ReplayModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReplayModel, replay_model_free)

HttpBackend *replay_model_backend(ReplayModel *model);

/* Who is to drive the run. Until they give a prompt, the model says nothing new. Borrowed. */
Person *replay_model_person(ReplayModel *model);

/* As recorded_person_next_launch. */
const Event *replay_model_next_launch(ReplayModel *model);

/* Records which names were rewritten. Call it once, before run_finish. */
void replay_model_record_names(ReplayModel *model);
