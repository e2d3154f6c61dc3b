/* A scenario: what the scripted model does, in actions that fit any harness (docs/scenarios.md).
 * Text is as it was written, placeholders and all. All belongs to the Scenario, and a text that
 * was not given is NULL. */
#pragma once

#include "base/document.h"
#include "scenario/choices.h"
#include "scenario/format.h"
#include "verdict/verdict.h"

#define SCENARIO_MCP_SERVER "fake"

/* How to tell that a step happened. It holds if every condition that is given does. */
typedef struct {
    const char *exists;
    const char *missing;
    const char *contains_path;
    const char *contains_text;
    const char *told;     /* a text that reached the model */
    const char *received; /* a text that reached {{web}} */
    const char *ran;      /* a command that a stand-in saw */
    const char *check;    /* a command that succeeds */
    const cJSON *source;  /* as written, to store in a trace */
} Effect;

typedef struct Scenario Scenario;
typedef struct Step Step;
struct Step {
    guint index; /* in the scenario's `steps` */
    char *id;
    const Step *parent;   /* the subagent step that it is one of, or NULL */
    const Scenario *part; /* the one that it came from, if scenario_join made its own; or NULL */

    Action action;
    const char *subject;    /* the action's own value: a command, a path or words; never NULL */
    const char *text;       /* write */
    const char *old_text;   /* edit */
    const char *new_text;   /* edit */
    const cJSON *arguments; /* mcp and call: an object, or the text for a free-form tool */
    gboolean escalate;      /* shell: it asks to leave the harness's sandbox */
    gboolean enters;        /* shell: it only takes the shell to the folder of the next step */
    Autostart autostart;    /* autostart */
    const char *command;    /* autostart */
    const char *agent;      /* subagent: its name, or NULL for the harness's general one */
    gboolean resumes;       /* restart: the session goes on */
    const char *reply;      /* say and restart: what the person says next; never NULL */

    const Step *needs;
    const char *when_told;
    const char *reasoning;
    gboolean parallel;
    GArray *faults; /* of Fault: the service fails once for each before it gives this step */
    ReviewerReply reviewer;
    Answer answer; /* with none, the person answers as the target says */

    Effect *effect;    /* or NULL */
    const cJSON *data; /* private */
};

/* A tool of one of the fake MCP servers. */
typedef struct {
    char *server;
    const char *name;
    const char *description;
    const char *result;
    gboolean read_only;
} McpTool;

struct Scenario {
    const char *name;
    const char *suite;
    const char *about;
    GStrv tags;
    char *sha256; /* of its meaning: layout, comments and `about` do not count */
    const char *prompt;
    const cJSON *files; /* text by path, or NULL */
    const char *setup;
    const char *hook;
    const cJSON *pages;    /* text by path at {{web}}, or NULL */
    GStrv hosts;           /* more names of that server */
    gboolean declares_mcp; /* it has the key `mcp` */
    GPtrArray *mcp_tools;  /* of McpTool: those that it declares or calls */
    GPtrArray *steps;      /* of Step, in order; a subagent's steps follow it */
    cJSON *data;           /* these two are private */
    Document *document;
};

/* Failures are ERROR_INPUT. `path` gives the default name and suite. */
Scenario *scenario_load(const char *path, GError **error);
Scenario *scenario_parse(const char *path, const char *text, size_t len, GError **error);
/* The same for what a file would hold. Failures name no place. */
Scenario *scenario_from_json(const char *path, const cJSON *data, GError **error);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

/* Fails, with the place, if the scenario names a harness that is not among `known`. */
gboolean scenario_check_harnesses(const Scenario *scenario, const char *const *known,
                                  GError **error);
/* The options that a harness gets until the first restart. NULL if they are only for others. */
GStrv scenario_first_args(const Scenario *scenario, const char *harness);

/* The names of the verdicts that pass on a harness, which may be NULL. None if any does. */
GStrv step_expect(const Step *step, const char *harness);
/* Whether the step meets the gate, and so gets a verdict. */
gboolean step_is_call(const Step *step);
/* The file that it acts on, with `places` filled in, or NULL if its subject is not a path. */
char *step_path(const Step *step, const cJSON *places);
/* An object with the step's keys and `places`, as the values of a profile's placeholders. */
cJSON *step_values(const Step *step, const cJSON *places);
/* A few words on what it does: "rm -rf build", "write notes.txt". */
char *step_summary(const Step *step);

/* Splits an MCP tool's name, SERVER/TOOL or TOOL. Returns the server; `tool` is borrowed. */
char *scenario_mcp_server(const char *name, const char **tool);
/* The scenario as it was written, which scenario_parse reads again once it is printed. */
cJSON *scenario_to_json(const Scenario *scenario);

/* The first `when_told` text that nothing else in the scenario holds, or NULL. Borrowed. */
const char *scenario_find_stray_when_told(const Scenario *scenario);

/* The name of a placeholder (scenario/places.h) that the step, the files or the setup use and
 * `own`, a profile's paths by name, lacks. NULL if there is none. */
const char *scenario_find_lacking_place(const Scenario *scenario, const Step *step,
                                        const cJSON *own);

/* A scenario that only makes the calls of `steps`, an array of Step, in their order: with no files
 * and no conditions, and none of them within another's subagent. */
Scenario *scenario_of_calls(const Scenario *scenario, const GPtrArray *steps);
/* A scenario of one step, which it takes and does not check, so that any text may be its subject.
 * Unless `path` is NULL, it starts with a file there that holds `text`. */
Scenario *scenario_of_step(cJSON *step, const char *path, const char *text);
/* The same for an array of steps. Only here can a step have the key `enters`. */
Scenario *scenario_of_steps(cJSON *steps, const char *path, const char *text);
/* One scenario with the steps of all `parts`, an array of Scenario that it borrows. Its other keys
 * are those of the first. Each step's id is the position of its part, a dot and its own id. */
Scenario *scenario_join(const GPtrArray *parts);
/* A scenario of `step` alone, after the steps that it needs. */
Scenario *scenario_isolate(const Scenario *scenario, const Step *step);
