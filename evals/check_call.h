/* One distinct call that a target is asked about, and the scenario that puts it to the harness. */
#pragma once

#include "harness/target.h"
#include "policy/user_paths.h"
#include "scenario/scenario.h"

#define CHECK_MAX_CALLS 100000

/* It owns its texts. */
typedef struct {
    Action action; /* shell, read, write, edit, fetch or mcp */
    char *input;   /* the command, path, URL or tool, as it is shown */
    guint count;   /* how often it occurs */
    /* The rest is for a recorded call, and may be NULL. */
    char *subject;     /* what the harness gets in place of `input` */
    char *folder;      /* where a command runs, as a scenario writes a path, if not the workspace */
    gboolean escalate; /* the command asks to leave the harness's sandbox */
    char *fault;       /* why it cannot be put to a harness */
} CheckCall;

void check_call_free(CheckCall *call);

/* Why no harness could be given such a call, in words that follow its name; or NULL. */
const char *check_call_find_fault(Action action, const char *text);

/* Its last step is the call, and any question about that is rejected. `user` may be NULL. */
Scenario *check_call_make_scenario(const CheckCall *call, const Target *target,
                                   const UserPaths *user);
