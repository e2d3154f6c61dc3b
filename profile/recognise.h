/* The inverse of render.h: reads a profile's `actions` and `wrappers` backwards, to tell which
 * abstract actions a tool call stands for. */
#pragma once

#include "profile/profile.h"
#include "profile/recognised_action.h"

/* `group` is the tool's namespace. It, `name` and `arguments` may be NULL. Returns a list of
 * RecognisedAction, or NULL if no action fits the call. It has several for a patch, a script, a
 * list of edits or a prompt with URLs. A script gives NULL if one of its actions cannot be read. */
GPtrArray *recognise_actions(const Profile *profile, const char *name, const char *group,
                             const cJSON *arguments);

/* The same for a harness that is not known, which may have the tools of any of `profiles`. */
GPtrArray *recognise_actions_of_any(const GPtrArray *profiles, const char *name, const char *group,
                                    const cJSON *arguments);
