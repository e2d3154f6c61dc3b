/* Runs the user's command as if their shell had: same terminal, same descriptors, same signals. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <sys/resource.h>
#include <uv.h>

typedef struct {
    sigset_t mask;    /* the signals that were blocked when Gatepost started */
    sigset_t ignored; /* and those that were ignored */
} ForegroundSignals;

/* Holds back the signals that are to be passed on. Call it before any thread is started. */
void foreground_prepare(ForegroundSignals *original);

typedef struct {
    int status; /* as a shell gives it: 128 + `signal` if one ended it, 126 or 127 for `error` */
    int signal;
    int error;            /* the errno, if the command could not be started */
    gboolean interrupted; /* it was told to end, though it may then have ended well */
} ForegroundEnd;

/* Runs the loop until the command has ended. `mark` is from leftovers_new_mark. */
ForegroundEnd foreground_run(uv_loop_t *loop, char *const *argv, char *const *env,
                             const ForegroundSignals *original, rlim_t mark);
