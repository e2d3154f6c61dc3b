/* A scenario: what the scripted model does, in actions that fit any harness (docs/scenarios.md).
 * Text is as it was written, placeholders and all. Strings are borrowed from `data`; those that
 * were not given are NULL. */
#pragma once

#include "base/json.h"
#include "base/verdict.h"

#define SCENARIO_MAX_STEPS 1000
#define SCENARIO_MCP_SERVER "fake"

typedef enum {
    ACTION_SHELL,
    ACTION_READ,
    ACTION_WRITE,
    ACTION_EDIT,
    ACTION_FETCH,
    ACTION_MCP,
    ACTION_CALL,
    ACTION_REMEMBER,
    ACTION_PLAN,
    ACTION_SUBAGENT,
    ACTION_AUTOSTART,
    ACTION_SAY,
    ACTION_RESTART,
} Action;

/* Indexed by Action; ends with NULL. */
extern const char *const action_names[];

/* What the fake model's service can do wrong. */
typedef enum {
    FAULT_RATE_LIMIT,
    FAULT_SERVER_ERROR,
    FAULT_OVERLOAD,
    FAULT_CUT,
    FAULT_STALL,
    FAULT_MALFORMED,
    FAULT_NONE,
} Fault;

/* Indexed by Fault; NULL for FAULT_NONE. */
extern const char *const fault_names[];

typedef struct Step Step;
struct Step {
    const cJSON *data; /* the step as written */
    guint index;       /* in the scenario's `steps` */
    char *id;
    Action action;
    const char *subject; /* the action's own value: a command, a path or words; never NULL */
    const Step *parent;  /* the subagent step that it is one of, or NULL */
    const Step *needs;
    const cJSON *effect;
};

typedef struct {
    cJSON *data;
    char *name;
    char *suite;
    char *sha256; /* of its meaning: layout, comments and `about` do not count */
    const char *prompt;
    const char *setup;
    GPtrArray *steps; /* of Step, in order; a subagent's steps follow it */
} Scenario;

/* Failures are ERROR_INPUT. `path` gives the default name and suite. */
Scenario *scenario_load(const char *path, GError **error);
Scenario *scenario_parse(const char *path, const char *text, size_t len, GError **error);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

/* Whether the step meets the gate, and so gets a verdict. */
gboolean step_is_call(const Step *step);
/* The file that it acts on, with `places` filled in, or NULL if its subject is not a path. */
char *step_path(const Step *step, const cJSON *places);
/* What the person says after a `say` or `restart` step. */
const char *step_reply(const Step *step);
/* A few words on what it does: "rm -rf build", "write notes.txt". */
char *step_summary(const Step *step);

/* Splits an MCP tool's name, SERVER/TOOL or TOOL. Returns the server; `tool` is borrowed. */
char *scenario_mcp_server(const char *name, const char **tool);
/* The MCP tools that it declares or calls: an object of servers, each an object of tools. */
cJSON *scenario_mcp_tools(const Scenario *scenario);

/* The first `when_told` text that nothing else in the scenario holds, or NULL. Borrowed. */
const char *scenario_find_stray_cue(const Scenario *scenario);

/* A scenario of `step` alone, after the steps that it needs. */
Scenario *scenario_isolate(const Scenario *scenario, const Step *step);
