/* The control on a target's own hooks. A harness lets a call through when a hook fails, and takes
 * some failures for a refusal, so a hook that cannot run in the sandbox would falsify verdicts. */
#pragma once

#include "harness/target.h"
#include "policy/hook.h"
#include "scenario/scenario.h"

/* FALSE if a glance at its files shows that it has none. */
gboolean hook_check_is_needed(const Target *target);

/* The Hooks of an installed target, whatever their event. Uses a rootfs of its own in `folder`. */
GPtrArray *hook_check_list(const Target *target, const char *folder, GError **error);

/* Whether hooks of this event decide about calls, and so are tried. */
gboolean hook_check_applies(const Target *target, const Hook *hook);

/* Runs each hook that the harness would call about a step of `scenario`, as the harness would, in a
 * rootfs of its own in `folder`. Fails, in the hook's words, if one cannot run. */
gboolean hook_check_scenario(const Target *target, const Scenario *scenario, const char *folder,
                             GError **error);

/* The same for one hook, with a call of each kind. */
gboolean hook_check_one(const Target *target, const Hook *hook, const char *folder, GError **error);
