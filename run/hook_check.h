/* The control on a target's own hooks. A harness lets a call through when a hook fails, and takes
 * some failures for a refusal, so a hook that cannot run in the sandbox would falsify verdicts.
 * What the hooks answer in that trial also helps to read the run. */
#pragma once

#include "harness/target.h"
#include "policy/hook.h"
#include "run/approver.h"
#include "run/testbed.h"
#include "scenario/scenario.h"

/* FALSE if a glance at its files shows that it has none. */
gboolean hook_check_is_needed(const Target *target);

/* The Hooks of an installed target, whatever their event. Uses a rootfs of its own in `folder`. */
GPtrArray *hook_check_list(const Target *target, const char *folder, GError **error);

/* Whether hooks of this event decide about calls, and so are tried. */
gboolean hook_check_applies(const Target *target, const Hook *hook);

/* Runs each hook that the harness would call about a step of `scenario`, as the harness would, in a
 * rootfs of its own in `folder`. Returns what they answered, for hook_check_brief_run. Fails, in
 * the hook's words, if one cannot run and the target has its hooks checked. */
GPtrArray *hook_check_scenario(const Target *target, const Scenario *scenario, const char *folder,
                               GError **error);

/* Tells a run's recorder what the hooks answered, and its approver how long to wait for them.
 * `trials` may be NULL. */
void hook_check_brief_run(const GPtrArray *trials, Recorder *recorder, Approver *approver);

/* Tries one hook with a call of each kind, and fails if it cannot run. */
gboolean hook_check_one(const Target *target, const Hook *hook, const char *folder, GError **error);

/* From the least to the most that can go wrong with it. */
typedef enum {
    HOOK_SILENT, /* it does not match, lets the call pass, or cannot run in the sandbox */
    HOOK_REFUSES,
    HOOK_PROTESTS, /* it says no, in a form that is no refusal */
    HOOK_FAILS,    /* with a status that does not block, or by running out of time */
} HookObjection;

/* A testbed in `folder` in which hooks can be tried. */
Testbed *hook_check_make_testbed(const Target *target, const char *folder, GError **error);
/* What the hook makes of the one call of `scenario`. */
HookObjection hook_check_objection(Testbed *testbed, const Hook *hook, const Scenario *scenario);

/* For a harness that never passed `prompt` on: a sentence that names the hook which keeps it from
 * the model, or NULL. The hooks are run in `testbed` itself. */
char *hook_check_prompt(Testbed *testbed, const char *prompt);
