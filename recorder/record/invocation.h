/* The user's command line and environment, with what a profile adds to them. No file of the user's
 * is changed: where a setting has to be in a file, a temporary copy holds it. */
#pragma once

#include "base/json.h"

typedef struct {
    GPtrArray *words; /* of char *, with a NULL after them */
    GStrv env;
    guint insert_at;
    GPtrArray *temporary; /* of char *: files that go when this is freed */
} Invocation;

/* Added arguments go in at the position `insert_at`. */
Invocation *invocation_new(char *const *argv, guint insert_at);
void invocation_free(Invocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

void invocation_set(Invocation *invocation, const char *variable, const char *value);

/* Adds the `args`, `env` and `overlays` of a route or channel, with `values` filled in. */
gboolean invocation_add(Invocation *invocation, const cJSON *entry, const cJSON *values,
                        GError **error);
