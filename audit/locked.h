/* The audit that `eval --lock` makes of a target's own guarantees. */
#pragma once

#include "audit/route.h"
#include "evals/batch.h"

/* Whether the target's routes can be read. Failures are ERROR_INPUT. */
gboolean locked_audit_check(const Target *target, GError **error);

/* Adds what it finds to the `guarantees` of `results`, if the target has any. `locked` may be NULL.
 * Fails as batcher_run does. */
gboolean locked_audit_run(Batcher *batcher, const Target *target, const Results *locked,
                          Results *results, GError **error);
