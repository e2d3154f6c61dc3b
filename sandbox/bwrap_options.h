/* What a sandbox looks like from inside, as options of bubblewrap. Private to sandbox.c. */
#pragma once

#include "sandbox/sandbox.h"

gboolean bwrap_options_add(GStrvBuilder *argv, const SandboxSpec *spec, GError **error);
