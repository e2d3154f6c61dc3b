/* The `start` event of a recording: what a replay needs to know of how things stood then. */
#pragma once

#include "policy/finder.h"
#include "recorder/record/git_state.h"
#include "trace/event.h"

/* `profile` and `version` may be NULL. The values of `settings` have `frontend`. For the caller to
 * free. */
Event *start_event_new(const Profile *profile, const char *version, char *const *argv,
                       const Settings *settings);
