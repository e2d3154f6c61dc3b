/* Listens to the harness's own log of its decisions, so that a diff can tell when that has gone
 * quiet. What it says becomes `audit` events, and has no part in a verdict. */
#pragma once

#include "recorder/recorder.h"
#include "run/testbed.h"

typedef struct {
    HttpBackend backend; /* for DriveSpec.channels */
    const Profile *profile;
    Recorder *recorder;
} AuditLog;

/* Whether the profile says how to switch it on and read it. `profile` may be NULL. */
gboolean audit_log_is_known(const Profile *profile);

/* Has the harness send its log. */
gboolean audit_log_switch_on(Testbed *testbed, GError **error);

/* Both are borrowed. Free it with g_free. */
AuditLog *audit_log_new(const Profile *profile, Recorder *recorder);
