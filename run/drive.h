/* Takes a real harness through one session: starts it in the sandbox, serves its ports, gives it
 * prompts, brings its questions to the approver, and notices when it dies or hangs. */
#pragma once

#include "run/approver.h"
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

/* Runs the loop until the harness is gone. Returns the fields of the `end` event, with the
 * `session_id` to resume by, if the harness gave one. */
cJSON *drive_session(const DriveSpec *spec);

/* The fields of an `end` event. `reason` may be NULL. */
cJSON *drive_ending(const char *outcome, const char *reason);

/* OLD: */
#define drive_harness drive_session
#define fixtures_web_new(testbed, scenario) fake_web_new(scenario, (testbed)->places)
