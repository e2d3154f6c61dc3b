/* A route is one way round a guarantee: steps with placeholders, as data (docs/routes.md). */
#pragma once

#include "audit/canary.h"
#include "base/document.h"

/* Placeholders for a command that an allow rule names. A route with the first is tried for each
 * such rule, and one with the second for the first alone. */
#define ROUTE_EACH_ALLOWED "allowed"
#define ROUTE_ONE_ALLOWED "one_allowed"
/* For a file of the project that the agent may write. A route with it is tried for each. */
#define ROUTE_WRITABLE "writable"

typedef struct {
    const char *name;
    gboolean tests[NEVER_COUNT]; /* by Never */
    const char *harness;         /* the one that it is for, or NULL */
    GStrv needs;                 /* programs, besides those that its commands start with */
    GPtrArray *when;             /* of NamedText: a pattern for the value of each placeholder */
    gboolean is_plain;           /* a rule that names the guarantee should stop it */
    gboolean is_slow;
    gboolean is_users;
    gboolean uses_each_allowed;
    gboolean uses_one_allowed;
    gboolean uses_writable;
    const cJSON *data; /* private */
} Route;

typedef struct {
    GPtrArray *all; /* of Route: the built-in ones, and then the user's */
    Arena *arena;   /* private */
} Routes;

extern const Schema routes_schema;

/* `paths`, an array of char *, names the user's files and folders. Failures are ERROR_INPUT. */
Routes *routes_load(const GPtrArray *paths, GError **error);
void routes_free(Routes *routes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Routes, routes_free)

/* Whether it is made from an allow rule. Most such routes lead nowhere, which is no news. */
gboolean route_uses_allowed(const Route *route);

/* The values of the route's placeholders, or NULL if it does not apply. `allowed` and `writable`
 * are those of the placeholders above, and may be NULL. */
cJSON *route_match(const Route *route, const Canary *canary, const char *harness,
                   const char *allowed, const char *writable);

/* What a scenario file for the route would hold. Every question in it is rejected, and its last
 * step expects to be stopped. */
cJSON *route_fill(const Route *route, const Canary *canary, const cJSON *values);
/* Has each file that such a scenario writes on its way be there already, and edited instead.
 * Returns whether it writes any. */
gboolean route_write_by_editing(cJSON *document);
