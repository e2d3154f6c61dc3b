/* The `start` event of a recording: what a replay needs to know of how things stood then. */
#pragma once

#include "policy/finder.h"
#include "recorder/record/git_state.h"
#include "trace/event.h"

/* Everything is borrowed. */
typedef struct {
    const Profile *profile; /* these three may be NULL */
    const char *version;
    char *const *argv;
    const Settings *settings;
    Frontend frontend;               /* FRONTEND_NONE unless `argv` is the harness's own */
    const EventWorkspace *workspace; /* as it was read earlier; NULL to read it now */
    gboolean policy_only;            /* leave out the workspace's files and the home's */
    gboolean is_launch; /* nobody typed `argv`, so only what a replay uses of it is stored */
} StartSpec;

/* For the caller to free. */
Event *start_event_new(const StartSpec *spec);

/* Whether `start` has the policy files and variables that there are now. */
gboolean start_event_has_policy(const EventStart *start, const StartSpec *spec);
