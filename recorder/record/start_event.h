/* What a replay needs to know of how things stood when a recording began (docs/events.md). */
#pragma once

#include "policy/finder.h"

#define START_EVENT_MAX_FILE_BYTES (256 << 10)
#define START_EVENT_MAX_TOTAL_BYTES (4 << 20)
#define START_EVENT_MAX_CHANGES 1000

/* The `workspace` of a `start` event. */
cJSON *start_event_describe_workspace(const char *workspace);

/* The `policy_files` of a `start` event. `profile` may be NULL. */
cJSON *start_event_describe_policy(const Profile *profile, const Folders *places);

/* Adds one to those. Its text is left out if it is too long, or is not UTF-8. */
void start_event_add_policy(cJSON *files, const char *name, const char *scope, const char *data,
                            size_t len);

/* OLD: use policy_move_path. */
#define start_event_move_path policy_move_path
