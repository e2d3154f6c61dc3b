/* The inverse of render.h: reads a profile's `actions` and `wrappers` backwards, to tell which
 * abstract actions a tool call stands for. */
#pragma once

#include "profile/profile.h"

/* `call` has `name` and `arguments`, and perhaps `namespace`, as a `tool_call` event does.
 *
 * Returns an array of objects, of several for a patch or a script, or NULL if the profile has no
 * word for the call. Each has `action`, and the values of that action's placeholders (`command`,
 * `path`, `text`, `old`, `new`, `url`, `server`, `tool`). It may have `escalate`, `directory`
 * (where a command runs) and `arguments` (of an MCP tool). */
cJSON *recognise_call(const Profile *profile, const cJSON *call);
