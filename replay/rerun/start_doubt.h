/* Finds the calls that a replay may put to another gate than the recorded one, because of how the
 * harness was started. */
#pragma once

#include "harness/target.h"
#include "recorder/recorder.h"
#include "replay/rerun/script.h"

/* Gives `recorder` a `replay` event with the `doubt` about each. `broken_hook` is why a hook of the
 * project's may not run in the sandbox, or NULL. */
void start_doubt_record(Recorder *recorder, const ReplayScript *script, const Target *target,
                        const char *broken_hook);

/* Why not even the files of a replay can be compared, or NULL: its calls all run in one folder. */
const char *start_doubt_find_other_folder(const ReplayScript *script);
