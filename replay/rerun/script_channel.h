/* The calls that a script makes show only in the harness's telemetry. A replay of scripts listens
 * to that as `record` does, and takes from it only what is about them. */
#pragma once

#include "replay/rerun/script.h"
#include "run/run.h"

typedef struct {
    HttpBackend backend; /* for RunSpec.channels, once audit_log_switch_on has been called */
    const Run *run;
} ScriptChannel;

/* Whether the recording has a script whose calls this profile can hear of. */
gboolean script_channel_is_needed(const ReplayScript *script, const Profile *profile);

/* `run` is borrowed. */
ScriptChannel script_channel_for(const Run *run);
