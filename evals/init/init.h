/* Turns the user's own policy for a harness into a target (docs/init.md). */
#pragma once

#include "harness/policy_copy.h"

typedef struct {
    const char *version; /* the release to name, or NULL */
    /* Where the target is to be written, with no link in its path. NULL if it is for this run
     * alone, and so needs no `project`. */
    const char *folder;
    gboolean takes_server_policy;
    const cJSON *managed; /* host files that are to be read at every run, by path; or NULL */
} InitSpec;

/* The names of the built-in harnesses that are on PATH or have policy here, and whose profiles have
 * an `init` section; and in `others`, unless NULL, of those that have none. */
GStrv init_find_harnesses(GStrv *others, GError **error);

/* An empty copy for the user's home and working folder. Fails if `profile`, which is borrowed, does
 * not say how its policy is copied. */
PolicyCopy *init_begin(const Profile *profile, GError **error);

/* Fills `copy`, and returns what a target file is to hold. */
cJSON *init_make_target(PolicyCopy *copy, const InitSpec *spec, GError **error);
