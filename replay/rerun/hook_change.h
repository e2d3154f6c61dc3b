/* A hook or a plugin can rewrite a call and leave its verdict as it was. So where a target has
 * other hooks than the recording, this looks for signs that a call now does something else. */
#pragma once

#include "replay/rerun/name_map.h"
#include "replay/rerun/outside_effects.h"

typedef struct HookChange HookChange;

/* All is borrowed. NULL if the hooks, the plugins and their scripts are the recorded ones. */
HookChange *hook_change_new(const Recording *recording, const Target *target, const NameMap *names,
                            OutsideEffects *effects);
void hook_change_free(HookChange *change);

/* A sentence on such a sign in a call that has its `result`, or NULL. `change` may be NULL. */
char *hook_change_find_sign(HookChange *change, const ReplayCall *call, const char *result);
