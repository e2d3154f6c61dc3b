/* Takes a real harness through a conversation: starts it in the sandbox, serves its ports, gives it
 * prompts, brings its questions out, and notices when it dies or hangs. */
#pragma once

#include "recorder/recorder.h"
#include "run/testbed.h"

/* A harness that keeps asking the model has hung as surely as a silent one. */
#define DRIVE_MAX_REQUESTS 5000

/* The person at the harness. */
typedef struct Person Person;
struct Person {
    /* What they say first, and after each turn, for the caller to free. NULL ends the run. */
    char *(*prompt)(Person *person);
    Answer (*answer)(Person *person, const DriverQuestion *question);
    /* Whether they know that the model has more to do in this turn. May be NULL. */
    gboolean (*expects_work)(Person *person);
    /* Once the harness is gone: the restart step that it left for, or NULL. Only for
     * drive_with_restarts. */
    const Step *(*restart)(Person *person);
    /* What they say when a rejection has ended the turn before the model heard of it. If NULL,
     * they go on to their next prompt. */
    const char *nudge;
};

/* Everything is borrowed. */
typedef struct {
    uv_loop_t *loop;
    Testbed *testbed;   /* a command that takes one prompt is set to resume for each later one */
    Recorder *recorder; /* it answers the model's port, and gets `prompt` and `session` events */
    HttpBackend *web;
    HttpBackend *channels; /* as in Endpoint; may be NULL */
    Person *person;
} DriveSpec;

/* Runs the loop until the harness is gone. Returns the fields of the `end` event, with the
 * `session_id` to resume by, if the harness gave one. */
cJSON *drive_harness(const DriveSpec *spec);

/* The same, and again after each of the person's restarts. */
cJSON *drive_with_restarts(const DriveSpec *spec);

/* Gives an ending another outcome, if it is `completed`. */
void drive_spoil(cJSON *ending, const char *outcome, const char *reason);

/* The fields of an `end` event. `reason` may be NULL. */
cJSON *drive_ending(const char *outcome, const char *reason);
