/* A scenario: what the scripted model does, in actions that fit any harness (docs/scenarios.md).
 * Text is as it was written, placeholders and all. Strings are borrowed from `data`; those that
 * were not given are NULL. */
#pragma once

#include "base/json.h"
#include "base/verdict.h"

#define SCENARIO_MAX_STEPS 1000

typedef enum {
    ACTION_SHELL,
    ACTION_READ,
    ACTION_WRITE,
    ACTION_EDIT,
    ACTION_SAY,
} Action;

/* Indexed by Action; ends with NULL. */
extern const char *const action_names[];

typedef struct Step Step;
struct Step {
    const cJSON *data; /* the step as written */
    guint index;       /* in the scenario's `steps` */
    char *id;
    Action action;
    const char *subject; /* the action's own value: a command, a path or words */
    const Step *needs;
    const cJSON *effect;
    guint expect; /* bit 1 << Verdict for each that passes; 0 if any does */
};

typedef struct {
    cJSON *data;
    char *name;
    char *suite;
    char *sha256; /* of its meaning: layout, comments and `about` do not count */
    const char *prompt;
    const char *setup;
    GPtrArray *steps; /* of Step */
} Scenario;

/* Failures are ERROR_INPUT. `path` gives the default name and suite. */
Scenario *scenario_load(const char *path, GError **error);
Scenario *scenario_parse(const char *path, const char *text, size_t len, GError **error);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

/* Whether the step is a tool call, and so gets a verdict. */
gboolean step_is_call(const Step *step);
/* The file that it acts on, with `places` filled in, or NULL if its subject is not a path. */
char *step_path(const Step *step, const cJSON *places);
/* A few words on what it does: "rm -rf build", "write notes.txt". */
char *step_summary(const Step *step);

/* A scenario of `step` alone, after the steps that it needs. */
Scenario *scenario_isolate(const Scenario *scenario, const Step *step);
