/* Where the requests after the point of a fork go. `--upstream` stands for one provider of the
 * trace, and every other keeps its requests and its key. */
#pragma once

#include "recorder/proxy.h"
#include "replay/recording.h"

#define FORK_UPSTREAM_VARIABLES 3

typedef struct {
    HttpBackend backend;
    const StandIn *stand_in;
    char *origin; /* of --upstream */
    const char *path;
    gboolean listens;     /* the client's base URL is the user's choice, and lacks that path */
    const char *replaced; /* a URL at the provider that it stands for; NULL if that is not known */
    /* The variables of the other providers' base URLs. Ends with NULL. */
    const char *kept[FORK_UPSTREAM_VARIABLES + 1];
} ForkUpstream;

/* The arguments are borrowed. upstream_check_url has accepted `url`. */
void fork_upstream_init(ForkUpstream *upstream, const StandIn *stand_in, const char *url,
                        gboolean listens);
void fork_upstream_clear(ForkUpstream *upstream);

/* Finds the provider that it stands for: the one at its own host, else the one behind the base
 * URL, else the only one. Fails with ERROR_INPUT if there is no telling. */
gboolean fork_upstream_choose(ForkUpstream *upstream, const Recording *recording, GError **error);
