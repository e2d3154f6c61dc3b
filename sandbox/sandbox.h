/* Runs a program in bubblewrap, among the files of a Rootfs, with nothing else of the user's. */
#pragma once

#include <sys/types.h>

#include "sandbox/shim/shim.h"
#include "sandbox/spec.h"

/* On the sandbox's own loopback. */
typedef enum {
    SANDBOX_PORT_MODEL = SHIM_FIRST_PORT,
    SANDBOX_PORT_WEB,
    SANDBOX_PORT_WEB_TLS,
} SandboxPort;

#define SANDBOX_PORT_COUNT SHIM_PORT_COUNT
#define SANDBOX_MAX_OUTPUT_BYTES (1 << 20)
/* Ends a message about something that the machine lacks. */
#define SANDBOX_DOCTOR_HINT " (\"gatepost doctor\" names the fix)"

/* The descriptors are the caller's to close. Those not asked for are -1. A terminal (120 by 40)
 * is both `input_fd` and `output_fd`, and reads as EIO at its end. */
typedef struct {
    pid_t pid;
    int exit_fd; /* readable once the program has ended */
    int input_fd;
    int output_fd;
    int error_fd;
    int listener_fds[SANDBOX_PORT_COUNT]; /* indexed by port - SANDBOX_PORT_MODEL */
} SandboxProcess;

/* Nothing in the sandbox outlives the program, or the calling thread. */
gboolean sandbox_start(const SandboxSpec *spec, SandboxProcess *process, GError **error);

/* Kills whatever still runs, waits until all of it is gone, and closes `exit_fd`. Returns the
 * program's exit status as a shell would give it. */
int sandbox_stop(SandboxProcess *process);

/* Runs a program to its end with no input. Returns its exit status, and in `output` (if not NULL)
 * the last SANDBOX_MAX_OUTPUT_BYTES of its stdout and stderr. Returns -1 with `error` set if the
 * sandbox or the program did not start, or time ran out. */
int sandbox_run(const SandboxSpec *spec, int timeout_ms, char **output, GError **error);

/* sandbox_run, in a rootfs of its own that is removed afterwards. `spec->rootfs` is ignored. */
int sandbox_run_alone(const SandboxSpec *spec, int timeout_ms, char **output, GError **error);

/* Tries whether this host folder can be a layered mount. That takes Linux 5.11, and a temporary
 * folder that is not on an overlay itself. Root needs Linux 5.19, and the right to mount. */
gboolean sandbox_can_layer(const char *folder);
