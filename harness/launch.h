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
    cJSON *files; /* the profile's own: an array with, for each layer, text by path */
    const DriverSettings *settings;
    Arena *arena; /* private */
} Launch;

/* One use of an entry of the profile's `extras`. */
typedef struct {
    ExtraKind kind;
    cJSON *values; /* of its own placeholders, or NULL */
} LaunchExtra;

/* An empty list of LaunchExtra. */
GPtrArray *launch_extras_new(void);
/* Appends one, with a copy of `values`, and returns it. */
const LaunchExtra *launch_extras_add(GPtrArray *extras, ExtraKind kind, const cJSON *values);
/* The files that it adds, in the form of Launch.files, with only its own values filled in. */
cJSON *launch_extra_files(const Target *target, const LaunchExtra *extra);

/* `target` is installed, and is not `bare`. `values` fills the placeholders. `extras` may be NULL,
 * and those that the profile lacks add nothing. */
Launch *launch_build(const Target *target, const cJSON *values, const GPtrArray *extras);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

/* Lays the target's own variables over `env`, which it takes and which may be NULL. */
GStrv launch_target_env(const Target *target, const cJSON *values, GStrv env);
