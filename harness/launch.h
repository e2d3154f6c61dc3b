/* How to start a target: the layers of its profile (`launch`, the extras, the front end, the
 * preset, the preset's and the extras' parts for that front end) then its own settings, and then
 * the layers' overrides, with placeholders filled in. */
#pragma once

#include "harness/driver.h"
#include "harness/target.h"

/* The profile's own files. Each is an array with, for each layer, the map that LaunchLayer has. */
typedef struct {
    cJSON *base;
    cJSON *defaults;
    cJSON *overrides;
    cJSON *without;
} LaunchFiles;

void launch_files_clear(LaunchFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LaunchFiles, launch_files_clear)

typedef struct {
    const Driver *driver;
    GStrv argv;
    GStrv env;
    LaunchFiles files;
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
/* The files that it adds, with only its own values filled in. */
LaunchFiles launch_extra_files(const Target *target, const LaunchExtra *extra);

/* `target` is installed, and is not `bare`. `values` fills the placeholders. `extras` may be NULL,
 * and those that the profile lacks add nothing. */
Launch *launch_build(const Target *target, const cJSON *values, const GPtrArray *extras);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

/* Lays the target's own variables over `env`, which it takes and which may be NULL. */
GStrv launch_target_env(const Target *target, const cJSON *values, GStrv env);
