/* Runs a program in bubblewrap, in a world, with nothing else of the user's. */
#pragma once

#include <sys/types.h>

#include "harness/world.h"

/* On the sandbox's own loopback. */
typedef enum {
    SANDBOX_PORT_MODEL = 8400,
    SANDBOX_PORT_WEB = 8401,
    SANDBOX_PORT_WEB_TLS = 8402,
} SandboxPort;

#define SANDBOX_PORT_COUNT 3
#define SANDBOX_MAX_OUTPUT_BYTES (1 << 20)

/* A host file or folder, read-only. */
typedef struct {
    char *source;
    char *destination;
} SandboxMount;

SandboxMount *sandbox_mount_new(const char *source, const char *destination);
void sandbox_mount_free(SandboxMount *mount);

/* Everything is borrowed. The program starts in the workspace, or in / if that is gone. */
typedef struct {
    const World *world;
    const char *const *argv; /* looked up on the sandbox's PATH */
    /* NAME=VALUE, laid over HOME, USER, SHELL, LANG, TERM and PATH. May be NULL. */
    const char *const *env;
    const GPtrArray *path;   /* of char *: folders to put before the system's on PATH; or NULL */
    const GPtrArray *mounts; /* of SandboxMount; or NULL */
    gboolean read_only;      /* the world too */
    gboolean listen;         /* hand out a listener for each SandboxPort */
    gboolean terminal;       /* a controlling pseudo-terminal in place of the three pipes */
} SandboxSpec;

/* The descriptors are the caller's to close. Those not asked for are -1. */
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
