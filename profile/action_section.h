/* A profile's `actions` and `wrappers`: the tool calls that can stand for a scenario's actions. */
#pragma once

#include "base/arena.h"
#include "base/schema.h"
#include "scenario/scenario.h"

#define PROFILE_ACTION_COUNT (ACTION_RESTART + 1)

/* A tool call with placeholders. A wrapper and a `finish` have only the first five members. */
typedef struct Rendering Rendering;
struct Rendering {
    const char *tool;
    const char *group;      /* its namespace, in an API that has them */
    const cJSON *arguments; /* an object, or NULL */
    const char *input;      /* for a free-form tool */
    const cJSON *named;     /* other arguments for a subagent named {{agent}}, or NULL */

    const char *only;        /* a pattern that the tool's name must fit, once it is filled in */
    const cJSON *escalate;   /* arguments that ask to leave the sandbox, or NULL */
    const char *directory;   /* the argument that names the folder to run in */
    gboolean unlisted;       /* it can be called even when a request does not offer it */
    gboolean read_first;     /* a file that exists must be read before this */
    gboolean sandboxed;      /* the harness's sandbox, when on, confines it */
    gboolean tls;            /* it insists on https */
    gboolean background;     /* it returns while the subagent is still at work */
    const Rendering *finish; /* the call with which a subagent must end, or NULL */
    GPtrArray *variants;     /* of Rendering: calls that do the same, and are only recognised */
};

extern const Schema call_schema;
extern const Schema rendering_schema;
ItemReader rendering_read;
