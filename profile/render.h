/* Turns a scenario's abstract action into a call of a tool that a request offers, by the `actions`
 * and `wrappers` of a profile. With no profile, the tool is named after the action. */
#pragma once

#include "profile/profile.h"
#include "scenario/scenario.h"
#include "wire/turn.h"

/* The values for a rendering's placeholders. `file` is what the step's path holds now, or NULL. */
cJSON *render_values(const Step *step, const cJSON *places, GBytes *file);

/* The profile's way to do `action` among the tools of `request`, or NULL if it has none. Borrowed.
 * `request` may be NULL if `profile` is. */
const Rendering *render_find(const Profile *profile, Action action, const cJSON *values,
                             const WireRequest *request);

/* `rendering` is what render_find gave for the same request, or the `finish` of one. */
WireCall *render_tool_call(const Profile *profile, const Rendering *rendering, const cJSON *values,
                           const WireRequest *request, const char *call_id);
