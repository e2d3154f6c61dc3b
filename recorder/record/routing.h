/* How the harness's model traffic is led through the recorder, by the `routes` of its profile, and
 * on from there the way that it would have taken, by the profile's `network`. */
#pragma once

#include "recorder/record/proxy_variables.h"

typedef struct {
    Network *network;  /* the user's own, as the harness reads it */
    char *upstream;    /* the origin that replaced base URLs lead to, or NULL */
    gboolean forwards; /* the recorder has to run in forward mode */
    ProxyNeeds needs;
    /* The rest is private. */
    const RecordSection *section;
    const Settings *settings;
    GPtrArray *routes; /* of ActiveRoute */
    cJSON *proxy_env;
} Routing;

/* Each member may be NULL. */
typedef struct {
    const char *upstream;    /* replaces the user's endpoint */
    const char *const *kept; /* the variables of the base URLs that `upstream` does not replace */
    const char *const *servers; /* URLs whose hosts are opened beside the model's */
    /* For a replay. The recorder is the proxy for every host, as far as the settings let it be. */
    gboolean offline;
    const char *base_path; /* offline: the recorded client had a base URL, with this path */
} RoutingSpec;

/* `section` and `settings` are borrowed. Fails if the traffic cannot be recorded without changing
 * the run. */
Routing *routing_new(const RecordSection *section, const Settings *settings,
                     const RoutingSpec *spec, GError **error);
void routing_free(Routing *routing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Routing, routing_free)

/* The settings' values now have `gatepost_url`. In forward mode `certificate` is the recorder's
 * authority, in PEM. */
gboolean routing_apply(const Routing *routing, Invocation *invocation, const char *certificate,
                       GError **error);

/* Sentences on how traffic was expected, and why it may not have come. */
char *routing_explain(const Routing *routing);

/* Splits an http or https URL where its path begins. Returns the origin, or NULL for other text. */
char *routing_split_url(const char *url, const char **path);
