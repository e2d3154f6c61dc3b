/* Plays a scenario's steps with no harness and no gate: each is one command in the sandbox. */
#pragma once

#include "run/run.h"

/* One step's action. The caller fills in the first part. */
typedef struct {
    const Step *step;
    const char *directory; /* where a shell command begins; NULL for the workspace */
    int timeout_s;
    gboolean follows_shell; /* fill in `left_in` and `left_process` */

    GString *output;
    int status;
    gboolean is_late;      /* it was stopped when its time ran out */
    char *left_in;         /* the folder in which its shell ended, or NULL */
    gboolean left_process; /* one was still running when the wait for it ended */
    gint64 duration_us;
} BareCall;

void bare_call_clear(BareCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BareCall, bare_call_clear)

/* Does what the step says among the run's files, while its web server answers. The run need not
 * have started. Fails if the sandbox does not start, or passes a limit. */
gboolean bare_act(Run *run, BareCall *call, GError **error);
