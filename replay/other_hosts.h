/* What a replay does with a request for a host that it does not serve. */
#pragma once

#include "recorder/proxy.h"

/* Gives a request for a model turn to the replay, wherever it was sent. Passes on what else is for
 * loopback or an allowed host, and refuses the rest. */
typedef struct {
    HttpBackend backend;
    const StandIn *stand_in;
    const char *const *allowed; /* as the hosts of HttpForward; may be NULL */
    GPtrArray *refused;         /* of char *: the first few hosts, each once */
} OtherHosts;

/* Becomes the `others` of `stand_in`. Both arguments are borrowed. */
void other_hosts_init(OtherHosts *others, StandIn *stand_in, const char *const *allowed);
void other_hosts_clear(OtherHosts *others);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OtherHosts, other_hosts_clear)
