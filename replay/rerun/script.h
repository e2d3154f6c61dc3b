/* A recording, arranged to be run again: the agents' turns, thread by thread, with what the
 * person said before each, and what came of each call. Side calls and reviewers are not in it. */
#pragma once

#include "replay/recording.h"
#include "trace/calls.h"

typedef struct ReplayThread ReplayThread;

typedef struct {
    const RecordedExchange *exchange;
    ReplayThread *thread;
    const char *prompt;   /* what the person said just before, or NULL */
    const Event *launch;  /* that of its process, unless the replay starts with that; or NULL */
    char *input_text;     /* replay_script_input_text of its request */
    SandboxSigns sandbox; /* as its request shows it */
    gint64 time_us;       /* when the reply ended */
} ReplayTurn;

/* One agent's conversation. */
struct ReplayThread {
    guint index;      /* among the threads; the first is the one that the person talks to */
    GPtrArray *turns; /* of ReplayTurn */
};

typedef struct {
    const WireCall *call;
    const ReplayTurn *turn;
    const EventGate *receipt; /* empty if it has none */
    const char *result;       /* or NULL */
    Maybe error;              /* whether that was flagged as one */
    gboolean was_checked;     /* a scenario's run checked its effect */
} ReplayCall;

typedef struct {
    const Recording *recording;
    GPtrArray *threads;       /* of ReplayThread */
    TraceCalls *joined;       /* of each call: its result and its receipt */
    GHashTable *calls;        /* of ReplayCall, by id: those that the turns make */
    gint64 last_exchange;     /* a fork has no turn after it; else G_MAXINT64 */
    GPtrArray *later_prompts; /* of const char *: what the person said after that */
    char *model;              /* that the first thread began with, or NULL */
} ReplayScript;

/* `recording` is borrowed. Fails, with ERROR_INPUT, if no agent took a turn in it, or if calls
 * share an id. `fork` is the last exchange to take, or 0 for all. */
ReplayScript *replay_script_new(const Recording *recording, gint64 fork, GError **error);
void replay_script_free(ReplayScript *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReplayScript, replay_script_free)

/* `id` may be NULL. */
const ReplayCall *replay_script_call(const ReplayScript *script, const char *id);

/* The thread that a request goes on with, or NULL if it opens a new one. `tools` is the caller's
 * memory of the first thread's tools, NULL at first, to be freed at the end. */
ReplayThread *replay_script_find_thread(const ReplayScript *script, const WireRequest *request,
                                        Purpose purpose, char **tools);

/* The texts of a request since the model's last turn, tool results apart. */
char *replay_script_input_text(const WireRequest *request);
