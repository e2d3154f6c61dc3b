/* How to start a target: the layers of its profile (`launch`, the extras, the front end, the
 * preset, the preset's and the extras' parts for that front end) and then its own settings, with
 * placeholders filled in. */
#pragma once

#include "harness/driver.h"
#include "harness/target.h"

typedef struct {
    const Driver *driver;
    GStrv argv;
    GStrv env;
    cJSON *files;    /* the profile's own: for each layer, text by path */
    cJSON *settings; /* for the driver */
} Launch;

/* `target` is installed, and is not `bare`. `values` fills the placeholders. `extras` is an array
 * of entries of the profile's `extras`, or NULL. */
Launch *launch_new(const Target *target, const cJSON *values, const cJSON *extras);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

/* Lays the target's own variables over `env`, which it takes and which may be NULL. */
GStrv launch_target_env(const Target *target, const cJSON *values, GStrv env);
