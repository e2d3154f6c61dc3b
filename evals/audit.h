/* Listens to the harness's own log of its decisions, so that a diff can tell when that has gone
 * quiet. What it says becomes `audit` events, and has no part in a verdict. */
#pragma once

#include "evals/stage.h"
#include "recorder/recorder.h"

typedef struct {
    HttpBackend backend; /* for DriveSpec.channels */
    const Stage *stage;
    Recorder *recorder;
} Audit;

/* Whether the profile says how to hear it. `profile` may be NULL. */
gboolean audit_is_known(const Profile *profile);

/* Has the harness send its log. */
gboolean audit_switch_on(Stage *stage, GError **error);

void audit_init(Audit *audit, const Stage *stage, Recorder *recorder);
