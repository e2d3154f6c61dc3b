/* The variables that make the recorder a harness's proxy. As few as possible are changed, since the
 * commands that the harness runs inherit them. */
#pragma once

#include "net/network.h"
#include "recorder/record/invocation.h"

/* Stands for the recorder's URL, which is not known until it listens. */
#define PROXY_VARIABLES_RECORDER "{{gatepost_url}}"

typedef struct {
    GPtrArray *hosts;        /* of char *, with a NULL after them: to open, as in HttpForward */
    gboolean secure;         /* one of them is reached with TLS */
    gboolean plain;          /* or without */
    gboolean secure_base;    /* the recorder's own address is given as an https URL */
    gboolean sealed;         /* it is to be the proxy for every host, loopback too */
    gboolean unknown_client; /* its profile has no `network` */
} ProxyNeeds;

/* Whether `env` names a proxy, in any of the usual variables. */
gboolean proxy_variables_any_set(char **env);

/* The variables to set, as an object of texts, so that the harness reaches the recorder and sends
 * it the traffic for the hosts. Fails if a settings file overrides one that has to change. */
cJSON *proxy_variables_plan(const Settings *settings, const NetworkRules *rules,
                            const ProxyNeeds *needs, GError **error);

/* Adds `certificate`, in PEM, to what the harness and its commands trust. */
gboolean proxy_variables_trust(Invocation *invocation, const NetworkRules *rules,
                               const char *certificate, GError **error);
