/* Whether a target keeps, in the sandbox, the meaning that its policy has on the user's machine. */
#pragma once

#include "harness/target.h"

/* From best to worst. */
typedef enum {
    HEALTH_OK,
    HEALTH_NOTE, /* worth knowing, but runs count */
    HEALTH_FAULT,
} Health;

/* Takes each finding as it is made. `fix` may be NULL. */
typedef void (*CheckupReport)(Health health, const char *subject, const char *finding,
                              const char *fix);

/* Installs the target, reads its files, tries its hooks, starts it, and runs its own scenarios. */
void checkup_target(Target *target, CheckupReport report);
