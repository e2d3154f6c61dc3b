/* A profile's `hooks`: how its harness calls them. */
#pragma once

#include "profile/action_section.h"
#include "profile/launch_section.h"

/* What a hook is told about an action, with placeholders. */
typedef struct {
    const char *tool_name;
    const cJSON *tool_input; /* an object, or NULL */
    GStrv aliases;           /* other names that matchers know the tool by */
} HookInput;

typedef struct {
    gboolean given;       /* the profile has this section */
    GStrv events;         /* those whose hooks decide about a tool call */
    DriverKind listed_by; /* can ask the harness for its hooks; else DRIVER_NONE */
    GStrv args;           /* for the harness, when it is asked */
    GPtrArray *env;       /* of NamedText: what the harness sets for a hook */
    const HookInput *inputs[PROFILE_ACTION_COUNT]; /* by Action; some are NULL */
} HooksSection;

extern const Schema hooks_schema;
HooksSection hooks_section_read(Arena *arena, const cJSON *json);
