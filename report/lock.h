/* The lock file (docs/release-gate.md): the policy and the decisions of a run, as sorted, stable
 * text. */
#pragma once

#include "report/results.h"

/* Fails with ERROR_RUN, and names the cause, unless every step is known and steady. */
gboolean lock_can_hold(const Results *results, GError **error);
/* Fails in the same way. `results` must be sorted. */
char *lock_print(const Results *results, GError **error);

/* Failures are ERROR_INPUT. */
Results *lock_load(const char *path, GError **error);
/* Whether the file sets out to be a lock file. */
gboolean lock_recognise(const char *path);
/* Whether it names a later format than this release writes, whatever else is wrong with it. */
gboolean lock_is_newer(const char *path);
/* The names of the targets in a lock that does not load, as far as its layout tells them. */
GStrv lock_guess_targets(const char *path);
/* Whether a person has added comments to it, which lock_print cannot keep. */
gboolean lock_has_comments(const char *path);
