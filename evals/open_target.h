/* Targets as a user names them on the command line: all that target_load reads, and `mine`, which
 * is made of the user's settings as they are now (docs/targets.md). */
#pragma once

#include "harness/target.h"

#define TARGET_MINE "mine"

/* Of Target, one for each name that differs, and for `mine` one for each harness in use here.
 * `version` is as for target_load, or else a list of NAME@VERSION, with commas or blanks between
 * them, each for the targets of that harness. */
GPtrArray *open_targets(const char *const *names, const char *version, GError **error);

/* The same where one target is needed. */
Target *open_target(const char *name, const char *version, GError **error);
/* For a replay: `recorded` is as for target_load_like. */
Target *open_target_like(const char *name, const char *version, const Layout *recorded,
                         GError **error);
