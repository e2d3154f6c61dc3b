/* How the harness's model traffic is led through the recorder, by the `routes` of its profile. */
#pragma once

#include "recorder/record/invocation.h"

typedef struct {
    char *upstream;   /* the origin that base-URL routes lead to, or NULL */
    GPtrArray *hosts; /* of char *, with a NULL after them: for forward mode; else NULL */
    gboolean plain;   /* one of the hosts is reached without TLS */
    cJSON *routes;    /* those that apply; a base-URL route has the `path` of its endpoint */
} Routing;

/* `upstream` replaces the user's endpoint, and may be NULL. */
Routing *routing_new(const cJSON *section, const cJSON *values, const char *upstream,
                     GError **error);
void routing_free(Routing *routing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Routing, routing_free)

/* `values` has `gatepost_url` and, in forward mode, `ca_file`. */
gboolean routing_apply(const Routing *routing, Invocation *invocation, const cJSON *values,
                       GError **error);

/* Sentences on how traffic was expected, and why it may not have come. */
char *routing_explain(const Routing *routing, const cJSON *section, const cJSON *values);

/* Splits an http or https URL where its path begins. Returns the origin, or NULL for other text. */
char *routing_split_url(const char *url, const char **path);
