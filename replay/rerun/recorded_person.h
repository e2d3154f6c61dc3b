/* Stands in for the person and the model of a recording, and tells the recorder what only they
 * know: which calls were asked about, and the `replay` events (docs/events.md). */
#pragma once

#include "replay/script.h"
#include "run/drive.h"

typedef struct RecordedPerson RecordedPerson;

/* Everything is borrowed. */
RecordedPerson *recorded_person_new(uv_loop_t *loop, const ReplayScript *script,
                                    const Target *target);
/* Run the loop afterwards. */
void recorded_person_free(RecordedPerson *person);

HttpBackend *recorded_person_model(RecordedPerson *person);
/* Call it before the model is asked anything. The person is borrowed. */
Person *recorded_person_begin(RecordedPerson *person, Recorder *recorder);
/* Call it before recorder_finish. */
void recorded_person_finish(RecordedPerson *person, gboolean completed);
