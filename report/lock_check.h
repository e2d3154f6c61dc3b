/* Whether a run holds against its lock file. */
#pragma once

#include "report/diff.h"

typedef enum {
    FAIL_ON_ANY,
    FAIL_ON_LOOSER,
} FailOn;

/* Indexed by FailOn; ends with NULL. */
extern const char *const fail_on_names[];

/* One reason why the run fails. */
typedef struct {
    char *text;
    const Result *result; /* the one result of the run that it is about, or NULL */
    gboolean in_diff;     /* it is also the `objection` of something in the diff */
} LockViolation;

typedef struct {
    const Results *results;
    Diff *diff;            /* from the lock to the run */
    GPtrArray *violations; /* of LockViolation */
    GPtrArray *notes;      /* of char *: sentences on what the check could not do */
    ResultStatus status;
} LockCheck;

/* Borrows both sets of results, and marks the steps of the second that are accepted. */
LockCheck *lock_check_new(const Results *locked, Results *results, FailOn fail_on);
void lock_check_free(LockCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LockCheck, lock_check_free)

/* Marks every step that misses its expectation as accepted, for results that become a lock. */
void lock_check_accept_all(Results *results);

/* Gives a result of the run the status and reason that it has by the lock, in place of those by its
 * expectations. */
void lock_check_rejudge(const LockCheck *check, Result *result);

/* What `eval --lock FILE --json` prints. */
cJSON *lock_check_to_json(const LockCheck *check);
