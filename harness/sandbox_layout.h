/* What a sandbox looks like from inside, as options of bubblewrap. Private to sandbox.c. */
#pragma once

#include "harness/sandbox.h"

gboolean sandbox_layout_add(GStrvBuilder *argv, const SandboxSpec *spec, GError **error);
