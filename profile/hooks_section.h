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
    gboolean given;              /* the profile has this section */
    GStrv events;                /* those whose hooks decide about a tool call */
    GStrv beside_question;       /* those of them whose hooks run while the person is asked */
    GStrv prompt_events;         /* those whose hooks can keep a prompt from the model */
    Frontend skipped_in;         /* one in which those of `events` never run; else FRONTEND_NONE */
    DriverKind listed_by;        /* can ask the harness for its hooks; else DRIVER_NONE */
    GStrv args;                  /* for the harness, when it is asked */
    GPtrArray *env;              /* of NamedText: what the harness sets for a hook */
    const char *plugin_manifest; /* the file that makes a folder a plugin */
    GPtrArray *plugin_env;       /* of NamedText: what it also sets for a plugin's hook */
    GPtrArray *plugin_texts; /* of NamedText: what it puts for ${NAME} in such a hook's command */
    const HookInput *inputs[PROFILE_ACTION_COUNT]; /* by Action; some are NULL */
} HooksSection;

extern const Schema hooks_schema;
HooksSection hooks_section_read(Arena *arena, const cJSON *json);
