/* Finds where the policy of a recorded session changed in a way that a replay does not repeat: the
 * person edited it, a server sent a new one, or a slash command granted something. */
#pragma once

#include "replay/rerun/script.h"

typedef struct {
    gint64 seq;   /* the turns whose events come after this one may have met another policy */
    char *reason; /* for the caller to free; NULL if the policy never changed so */
} PolicyDoubt;

PolicyDoubt policy_doubt_find(const ReplayScript *script);
