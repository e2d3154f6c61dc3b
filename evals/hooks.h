/* The control on a target's own hooks. A harness lets a call through when a hook fails, and takes
 * some failures for a refusal, so a hook that cannot run in the sandbox would falsify verdicts. */
#pragma once

#include "harness/hook.h"
#include "harness/target.h"
#include "scenario/scenario.h"

/* FALSE if a glance at its files shows that it has none. */
gboolean hooks_are_possible(const Target *target);

/* The Hooks of an installed target, whatever their event. Uses a world of its own in `folder`. */
GPtrArray *hooks_list(const Target *target, const char *folder, GError **error);

/* Whether hooks of this event decide about calls, and so are tried. */
gboolean hooks_event_decides(const Target *target, const Hook *hook);

/* Runs each hook that the harness would call about a step of `scenario`, as the harness would, in a
 * world of its own in `folder`. Fails, in the hook's words, if one cannot run. */
gboolean hooks_check(const Target *target, const Scenario *scenario, const char *folder,
                     GError **error);

/* The same for one hook, with a call of each kind. */
gboolean hooks_check_one(const Target *target, const Hook *hook, const char *folder,
                         GError **error);
