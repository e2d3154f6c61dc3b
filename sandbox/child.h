/* A sandboxed process on a libuv loop. */
#pragma once

#include <uv.h>

#include "sandbox/sandbox.h"

typedef struct Child Child;

typedef struct ChildOwner ChildOwner;
struct ChildOwner {
    /* `is_error` tells stderr from stdout. */
    void (*output)(ChildOwner *owner, const char *data, size_t len, gboolean is_error);
    /* Once, after the last output. */
    void (*ended)(ChildOwner *owner);
};

Child *child_start(uv_loop_t *loop, const SandboxSpec *spec, ChildOwner *owner, GError **error);

/* The listening socket of one of the sandbox's ports, which becomes the caller's. */
int child_take_listener(Child *child, SandboxPort port);

/* Queues a copy of the bytes. A child that has stopped reading is not an error. */
void child_write(Child *child, const char *data, size_t len);
/* Ends the input once all of it is written. */
void child_close_input(Child *child);

/* Kills the child if it still runs, and returns its exit status. There are no more callbacks; it
 * frees itself as the loop runs on. Not to be called from one of its callbacks. */
int child_stop(Child *child);
