/* A driver speaks one harness protocol: it passes prompts in and brings questions out. It is a
 * state machine fed with the harness's messages, one JSON value a line, and does no I/O itself. */
#pragma once

#include "base/json.h"
#include "base/verdict.h"

/* Both end with NULL. */
extern const char *const driver_names[];
extern const char *const frontend_names[];

/* Either may be NULL. */
typedef struct {
    const char *call_id; /* the harness's id for the call, which may not be the model's */
    const char *reason;
} DriverQuestion;

typedef struct DriverHost DriverHost;
struct DriverHost {
    void (*send)(DriverHost *host, cJSON *message /* taken */);
    Answer (*ask)(DriverHost *host, const DriverQuestion *question);
    /* The fields of a `session` event. Its `id` is what the harness resumes by. */
    void (*describe)(DriverHost *host, cJSON *fields /* taken */);
    /* The harness is ready for another prompt or, with a `failure` in its words, never will be. */
    void (*finish_turn)(DriverHost *host, const char *failure);
};

typedef struct {
    /* Returns the state that the others get. `settings` and `host` outlive it. */
    void *(*open)(DriverHost *host, const cJSON *settings);
    /* Called right after `open`, and then at most once per finished turn. */
    void (*prompt)(void *state, const char *text);
    void (*receive)(void *state, const cJSON *message);
    void (*close)(void *state);
} Driver;

/* `name` is one of driver_names. */
const Driver *driver_find(const char *name);

extern const Driver driver_claude_stream;
extern const Driver driver_codex_app_server;
