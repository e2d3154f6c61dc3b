/* What one run of a target starts from: its files, the command that starts its harness, and the
 * sandbox that both are in. */
#pragma once

#include "harness/launch.h"
#include "net/authority.h"
#include "sandbox/sandbox.h"
#include "sandbox/script_log.h"
#include "scenario/scenario.h"

typedef struct {
    const Target *target;
    const Profile *profile; /* the target's; NULL with no harness */
    Rootfs *rootfs;
    cJSON *places;  /* the values of the placeholders */
    Launch *launch; /* NULL with no harness */
    GStrv env;      /* for what is not the harness */
    GPtrArray *mounts;
    GPtrArray *path;
    gboolean keeps_tmp;   /* /tmp lasts from one sandbox to the next, as in a scenario */
    Authority *authority; /* NULL unless the web server speaks TLS too */
    ScriptLog *log;       /* NULL until testbed_open_log */
    Arena *arena;         /* for what `mounts` and `path` borrow */
    /* The rest is private. */
    GPtrArray *extras; /* of LaunchExtra */
    GStrv more_args;
    char *fake_programs;
} Testbed;

/* Makes a rootfs in `folder` with the files of the target and, unless `bare`, of its profile.
 * A repository that no setup could make, one above the workspace or a worktree, is made now. */
Testbed *testbed_new(const Target *target, gboolean bare, const char *folder, GError **error);
void testbed_free(Testbed *testbed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Testbed, testbed_free)

/* Adds one of the profile's `extras`, if it has it, to the files and to how the harness starts.
 * `values`, which may be NULL, fills its own placeholders. */
gboolean testbed_add_extra(Testbed *testbed, ExtraKind kind, const cJSON *values, GError **error);

/* Gives the web server TLS, with a certificate that {{web_certificate}} vouches for.
 * `scenario`, which may be NULL, gives it more names. */
gboolean testbed_add_tls(Testbed *testbed, const Scenario *scenario, GError **error);

/* Makes `log`, unless it is there. */
gboolean testbed_open_log(Testbed *testbed, GError **error);

/* Has the harness start with `args` after all its others, from now on. Takes them; may be NULL. */
void testbed_set_more_args(Testbed *testbed, GStrv args);
/* Has the harness's next start resume a session or, with NULL, begin a new one. */
void testbed_resume(Testbed *testbed, const char *session_id);

/* Adds the files of a scenario, runs its setup, and makes the repository. Where the target has the
 * same file, two JSON objects are merged and other text is appended. */
gboolean testbed_add_scenario(Testbed *testbed, const Scenario *scenario, GError **error);

/* A sandbox for `argv` among the target's mounts, path and variables. */
SandboxSpec testbed_sandbox(const Testbed *testbed, const char *const *argv);
