/* A process that outlives the recorded command, such as a server that the agent started, still has
 * the recorder as its proxy or base URL. It must not lose its network when the recording ends. */
#pragma once

#include <sys/resource.h>

#include "net/network.h"
#include "recorder/record/invocation.h"

/* What tells the processes of one command from all others. */
rlim_t leftovers_new_mark(void);
/* Call it in the command's process, between fork and exec. */
void leftovers_take_mark(rlim_t mark);
/* Of pid_t: the processes that have the mark and still run. */
GArray *leftovers_list(rlim_t mark);

typedef struct {
    rlim_t mark;
    int listener_fd; /* the recorder's */
    const char *url; /* its address */
    Network *network;
    const char *upstream; /* as upstream_new takes it */
} LeftoversProxy;

/* If there are such processes, returns TRUE and leaves a process behind that passes their traffic
 * on, unread, until they have ended. It then removes the invocation's files. No other thread may
 * be running. */
gboolean leftovers_serve(const LeftoversProxy *proxy, Invocation *invocation);
