/* `eval --update`: writes a run into the lock file, and says what became of the rest of it. */
#pragma once

#include "report/results.h"

/* Everything is borrowed. */
typedef struct {
    const char *lock;
    gboolean force;
    const char *const *words; /* that chose the scenarios */
    const GPtrArray *targets;
    const GPtrArray *scenarios;
} UpdateSpec;

/* Whether the lock could be written now, which is worth knowing before the run. */
gboolean update_check(const UpdateSpec *spec, GError **error);
/* A lock holds the project's policy, or hashes of it, so it must tell no more than the repository.
 */
gboolean update_check_credentials(const UpdateSpec *spec, GError **error);
/* Whether the run covers as much of the lock as it must. The targets must be installed. */
gboolean update_check_coverage(const UpdateSpec *spec, GError **error);
gboolean update_write(const UpdateSpec *spec, const Results *results, GError **error);

/* What would make `results` pass against `locked`, as a clause: "run it again with --update". It
 * may respell the names of the targets in `locked`. */
char *update_advice(const UpdateSpec *spec, Results *locked, const Results *results);
