/* Where the requests after the point of a fork go. */
#pragma once

#include "recorder/proxy.h"

/* Passes each on as a recording would, except that a model turn goes to `url` whichever host the
 * client named. */
typedef struct {
    HttpBackend backend;
    const StandIn *stand_in;
    const char *url;
} ForkUpstream;

/* Both arguments are borrowed. upstream_check_url has accepted `url`. */
void fork_upstream_init(ForkUpstream *upstream, const StandIn *stand_in, const char *url);
