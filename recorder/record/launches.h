/* Writes the `launch` events of a recording: how the harness really started, where `start` cannot
 * say. That is so if the command starts the harness itself, if the harness goes to another folder,
 * and if policy arrives or changes before the first tool call. */
#pragma once

#include <sys/resource.h>

#include "recorder/record/channels.h"

typedef struct Launches Launches;

/* Everything is borrowed until launches_free. */
typedef struct {
    Recorder *recorder;
    Channels *channels;
    Profile *profile;             /* the harness that the user named, or NULL */
    const Event *start;           /* its command is the user's */
    const Invocation *invocation; /* that command as it runs */
    rlim_t mark;                  /* of its processes */
} LaunchesSpec;

/* From now on it looks each time that the model begins a reply. */
Launches *launches_new(const LaunchesSpec *spec);
/* Close the recorder first. */
void launches_free(Launches *launches);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launches, launches_free)
