/* The `start` event of a recording: what a replay needs to know of how things stood then. */
#pragma once

#include "policy/finder.h"
#include "recorder/record/git_state.h"
#include "trace/event.h"

/* `profile` and `version` may be NULL. `values` has `frontend`, and the placeholders of the
 * profile's `record.policy`. For the caller to free. */
Event *start_event_new(const Profile *profile, const char *version, char *const *argv,
                       const Folders *folders, const cJSON *values);

/* OLD: from here on; use start_event_new and policy_move_path. */
cJSON *start_event_describe_workspace(const char *workspace);
cJSON *start_event_describe_policy(const Profile *profile, const Folders *places);
void start_event_add_policy(cJSON *files, const char *name, const char *scope, const char *data,
                            size_t len);
#define start_event_move_path policy_move_path
