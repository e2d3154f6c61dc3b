/* The control on a target's plugins. They run inside the harness, so they cannot be tried alone as
 * hooks are. Where one may start a program, the lookups of the whole harness are noted instead. */
#pragma once

#include "run/testbed.h"

/* Whether the harness's sandbox must have `notes_lookups`. */
gboolean plugin_check_is_needed(const Target *target);

/* Fails if what became of a call may be due to a program that a plugin has missed so far. */
gboolean plugin_check_call(const Testbed *testbed, gboolean was_refused, GError **error);
