/* Whether a target keeps, in the sandbox, the meaning that its policy has on the user's machine. */
#pragma once

#include "harness/target.h"

/* From best to worst. */
typedef enum {
    CHECK_OK,
    CHECK_NOTE, /* worth knowing, but runs count */
    CHECK_FAILED,
} CheckStatus;

/* Takes each finding as it is made. `fix` may be NULL. */
typedef void (*CheckReport)(CheckStatus status, const char *subject, const char *finding,
                            const char *fix);

/* Installs the target, reads its files, tries its hooks, starts it, and runs its own scenarios. */
void target_check(Target *target, CheckReport report);
