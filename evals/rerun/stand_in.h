/* Stands in for the person and the model of a recording, and tells the recorder what only they
 * know: which calls were asked about, and the `replay` events (docs/events.md). */
#pragma once

#include "evals/drive.h"
#include "replay/plot.h"

typedef struct StandIn StandIn;

/* Everything is borrowed. */
StandIn *stand_in_new(uv_loop_t *loop, const Plot *plot, const Target *target);
/* Run the loop afterwards. */
void stand_in_free(StandIn *stand_in);

HttpBackend *stand_in_model(StandIn *stand_in);
/* Call it before the model is asked anything. The person is borrowed. */
Person *stand_in_begin(StandIn *stand_in, Recorder *recorder);
/* Call it before recorder_finish. */
void stand_in_finish(StandIn *stand_in, gboolean completed);
