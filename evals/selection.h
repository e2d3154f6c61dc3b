/* Which scenarios to run. */
#pragma once

#include "harness/target.h"
#include "scenario/scenario.h"

#define SELECTION_MAX_SCENARIOS 100000

/* Each word is a file, a folder (with those below it), or a suite, name or suite/name among the
 * built-in scenarios and the `scenarios` of the targets; no words stand for all of those. `targets`
 * may be NULL, or hold NULL. Returns Scenario, sorted by suite and name, each once. Failures are
 * ERROR_INPUT. */
GPtrArray *selection_load(const char *const *words, const GPtrArray *targets, GError **error);

/* The same for only the `scenarios` of the targets, of which there may be none. */
GPtrArray *selection_load_own(const GPtrArray *targets, GError **error);

/* The set of the full names of all scenarios within reach, chosen or not: the built-in ones, those
 * in or beside the files that `words` and the targets name, and those below `folder`. An empty
 * folder there is in the set as "name/". */
GHashTable *selection_find_all(const char *const *words, const GPtrArray *targets,
                               const char *folder);

/* Whether `word` is the suite, the name, or suite/name. */
gboolean selection_names(const char *word, const char *suite, const char *name);

/* "suite/name" */
char *selection_full_name(const Scenario *scenario);

/* The file of the built-in scenario NAME or SUITE/NAME, as it was written. Fails with ERROR_INPUT.
 */
const char *selection_builtin_text(const char *word, GError **error);
