/* A driver speaks one harness protocol: it passes prompts in and brings questions out. It is a
 * state machine fed with the harness's output, and has no I/O or clock of its own. */
#pragma once

#include "base/json.h"
#include "policy/hook.h"
#include "profile/profile.h"
#include "sandbox/sandbox.h"
#include "trace/event.h"
#include "verdict/verdict.h"

#define DRIVER_TICK_MS 100

/* Each may be NULL. */
typedef struct {
    const char *call_id; /* the harness's id for the call, which may not be the model's */
    const char *reason;
    const char *subject; /* a text that quotes what the call is to do */
    const char *excerpt; /* a part of one of the call's arguments */
} DriverQuestion;

typedef struct DriverHost DriverHost;
struct DriverHost {
    const char *workspace;
    guint requests; /* how many the model has had from this process */
    void (*write)(DriverHost *host, const char *data, size_t len);
    /* Writes one line of JSON. */
    void (*send)(DriverHost *host, cJSON *message /* taken */);
    /* Whether a hook may still take the question away, so that it is to be put off. */
    gboolean (*waits)(DriverHost *host, const DriverQuestion *question);
    Answer (*ask)(DriverHost *host, const DriverQuestion *question);
    /* What the harness says of itself. The `id` is what the harness resumes by. */
    void (*describe)(DriverHost *host, const EventSession *session);
    /* A switch has been made or, with a `failure` in the harness's words, refused. */
    void (*finish_switch)(DriverHost *host, const char *failure);
    /* The harness refused a call by itself, in a way that may end the turn. */
    void (*interrupt)(DriverHost *host);
    /* Whether the turn should be far from over, as far as anyone knows. */
    gboolean (*expects_work)(DriverHost *host);
    /* The harness is ready for another prompt or, with a `failure` in its words, never will be. */
    void (*finish_turn)(DriverHost *host, const char *failure);
};

/* Adds the Hooks that a harness finds in the sandbox. `sandbox->argv` starts it, with no
 * subcommand. A hook's `plugin` may be any folder inside its plugin. */
typedef gboolean HookLister(GPtrArray *hooks, const SandboxSpec *sandbox, GError **error);

typedef struct {
    /* A process takes one prompt, and its exit ends the turn. */
    gboolean one_turn;
    /* Returns the state that the others get. `settings` and `host` outlive it. */
    void *(*open)(DriverHost *host, const DriverSettings *settings);
    /* Called right after `open`, and then at most once per finished turn. */
    void (*prompt)(void *state, const char *text);
    /* Changes those settings of the session that `wanted` has, as the person would. It is called at
     * any time after `open`, and not again before `finish_switch`. May be NULL. */
    void (*switch_to)(void *state, const EventSession *wanted);
    /* Between turns: the next prompt is for a new session of the same process. May be NULL. */
    void (*leave_session)(void *state);
    /* A driver has one of these two. The first gets each line of stdout that is a JSON object. The
     * second gets each line of stdout and stderr or, from a terminal, the bytes as they come. */
    void (*receive)(void *state, const cJSON *message);
    void (*read)(void *state, const char *data, size_t len);
    void (*close)(void *state);

    void (*tick)(void *state); /* every DRIVER_TICK_MS; may be NULL */

    /* A driver with these two runs its harness on a pseudo-terminal. */
    char *(*screen)(void *state); /* what it shows, for the caller to free */
    void (*leave)(void *state);   /* asks the harness to exit */

    HookLister *list_hooks; /* may be NULL */
} Driver;

/* `kind` is not DRIVER_NONE. */
const Driver *driver_find(DriverKind kind);

/* That of the driver which a profile's `hooks` section names; NULL if settings files tell. */
HookLister *driver_hook_lister(const HooksSection *hooks);

extern const Driver driver_acp;
extern const Driver driver_claude_stream;
extern const Driver driver_codex_app_server;
extern const Driver driver_command;
extern const Driver driver_terminal;
