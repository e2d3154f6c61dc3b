/* The world of one run, furnished for a target, and the sandbox that everything in it runs in. */
#pragma once

#include "harness/launch.h"
#include "harness/sandbox.h"
#include "net/authority.h"
#include "scenario/scenario.h"

typedef struct {
    const Target *target;
    World *world;
    cJSON *places;  /* the values of the placeholders */
    Launch *launch; /* NULL with no harness */
    GStrv env;      /* for what is not the harness */
    GPtrArray *mounts;
    GPtrArray *path;
    Authority *authority; /* NULL unless the web server speaks TLS too */
    cJSON *extras;        /* private */
} Stage;

/* Makes a world in `folder` with the files of the target and, unless `bare`, of its profile. */
Stage *stage_new(const Target *target, gboolean bare, const char *folder, GError **error);
void stage_free(Stage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stage, stage_free)

/* Adds one of the profile's `extras`, if it has it, to the files and to how the harness starts.
 * `values`, which may be NULL, fills its own placeholders. */
gboolean stage_add_extra(Stage *stage, const char *name, const cJSON *values, GError **error);

/* Gives the web server TLS, with a certificate that {{web_certificate}} vouches for. */
gboolean stage_add_tls(Stage *stage, GError **error);

/* Has the harness's next start resume a session or, with NULL, begin a new one. */
void stage_resume(Stage *stage, const char *session_id);

/* Adds the files of a scenario, and runs its setup. Where the target has the same file, two JSON
 * objects are merged and other text is appended. */
gboolean stage_add_scenario(Stage *stage, const Scenario *scenario, GError **error);

/* A sandbox for `argv` among the target's mounts, path and variables. */
SandboxSpec stage_sandbox(const Stage *stage, const char *const *argv);
