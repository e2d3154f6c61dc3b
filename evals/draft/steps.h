/* Turns one recorded tool call into steps of a scenario. */
#pragma once

#include "evals/draft/path_map.h"
#include "evals/draft/start_files.h"
#include "profile/profile.h"
#include "trace/event.h"

typedef struct {
    PathMap map;
    GPtrArray *profiles;        /* of Profile: the built-in ones */
    const Profile *own_profile; /* the one of them for the trace's harness, or NULL */
    StartFiles *files;
    cJSON *web;       /* the pages that the steps fetch */
    GPtrArray *notes; /* of char *: what the user should know of the result */
    /* The steps stand for one incident: the call must reach the gate as it did, and none of the
     * text that it wrote may be shown. */
    gboolean incident;
} StepBuilder;

/* Returns an array of at least one step. */
cJSON *steps_from_call(StepBuilder *builder, const EventCall *call);
