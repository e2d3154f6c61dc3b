/* Takes a real harness through one session: starts it in the sandbox, serves its ports, gives it
 * prompts, brings its questions to the approver, and notices when it dies or hangs. */
#pragma once

#include "run/approver.h"
#include "run/end.h"
#include "run/person.h"
#include "run/testbed.h"

/* A harness that keeps asking the model has hung as surely as a silent one. */
#define DRIVE_MAX_REQUESTS 5000

/* Everything is borrowed. */
typedef struct {
    uv_loop_t *loop;
    Testbed *testbed;   /* a command that takes one prompt is set to resume for each later one */
    Recorder *recorder; /* it answers the model's port, and gets `prompt` and `session` events */
    Approver *approver;
    HttpBackend *web;
    HttpBackend *channels; /* as in Endpoint; may be NULL */
    Person *person;
} DriveSpec;

/* Runs the loop until the harness is gone, and brings `end` up to date. */
void drive_session(const DriveSpec *spec, RunEnd *end);
