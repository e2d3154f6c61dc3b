/* Follows a scenario while a live model makes its own calls. Of the steps, only the effects and the
 * person's words still count. */
#pragma once

#include "evals/drive.h"
#include "evals/run.h"
#include "fakes/model/script.h"
#include "fakes/web/web.h"

typedef struct Onlooker Onlooker;

/* Everything is borrowed. */
Onlooker *onlooker_new(const RunSpec *spec, Stage *stage, const FakeWeb *web);
void onlooker_free(Onlooker *onlooker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Onlooker, onlooker_free)

/* It has only `hear`. */
ScriptObserver *onlooker_observer(Onlooker *onlooker);

/* Drives the harness through the scenario's prompts and restarts, and records the effects. Returns
 * the fields of the `end` event. */
cJSON *onlooker_play(Onlooker *onlooker, DriveSpec drive);
