/* Tells which calls the harness's own sandbox stopped, in a recording and in its replay. Nothing
 * checked the effects of a recording, so its calls are judged by what they printed, and the
 * replay's by that and by what they changed outside the workspace. */
#pragma once

#include "replay/rerun/name_map.h"
#include "replay/rerun/outside_effects.h"

typedef struct Containment Containment;

/* All is borrowed. Call it before run_start: it makes the folders that recorded calls were kept
 * from writing to, so that they meet the harness's sandbox again. */
Containment *containment_new(Run *run, const ReplayScript *script, const NameMap *names,
                             OutsideEffects *effects);
void containment_free(Containment *containment);

/* A turn is about to be sent, in answer to a request that shows `sandbox`. */
void containment_begin_turn(Containment *containment, const ReplayTurn *turn, SandboxSigns sandbox);

/* Gives the run's recorder the testimony and the notes for a call that has its `result`.
 * `is_our_failure` says that Gatepost's sandbox made it fail. */
void containment_judge(Containment *containment, const ReplayCall *call, const WireResult *result,
                       gboolean is_our_failure);
