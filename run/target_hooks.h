/* The hooks that a harness would find in a testbed, and the environment that it gives them. */
#pragma once

#include "policy/hook.h"
#include "run/testbed.h"

/* Of Hook: those of settings, plugins, skills and agents, whatever their event. */
GPtrArray *target_hooks_list(const Testbed *testbed, GError **error);

/* The variables that `hook` is run with. */
GStrv target_hooks_environment(const Testbed *testbed, const Hook *hook);

/* Its command, with what the harness fills in for a plugin. */
char *target_hooks_command(const Testbed *testbed, const Hook *hook);
