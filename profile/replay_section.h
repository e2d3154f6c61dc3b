/* A profile's `replay`: what a replay has to allow for. */
#pragma once

#include "profile/launch_section.h"

typedef enum {
    TAKES_NOTHING,
    TAKES_ONE,
    TAKES_SEVERAL,
} OptionTakes;

/* An option or subcommand of the harness that sets policy. */
typedef struct {
    GStrv names; /* how it is spelled */
    OptionTakes takes;
    const char *match;  /* a pattern for the values that count */
    GStrv args;         /* what a replay passes in its place, with {{value}} */
    const cJSON *files; /* what it adds to these files of the run, likewise; or NULL */
    Frontend under;     /* the only front end that takes `args`, or FRONTEND_NONE */
    const char *doubt;  /* why a replay cannot repeat all that it did, or NULL */
    Decider by;         /* the doubt is only about what this decided, unless it is DECIDER_NONE */
    Frontend frontend;  /* the one that it stands for, or FRONTEND_NONE */
    gboolean overrides; /* its front end wins over that of other options */
} ReplayOption;

typedef struct {
    GStrv varies;            /* patterns for text that differs from run to run */
    GStrv names;             /* patterns that capture a run-time name */
    const char *lasting_yes; /* a pattern for the only witnesses that tell it from one for once */
    const char *stopped;  /* a pattern for the harness's own word that its sandbox stopped a call */
    const char *commands; /* one whose group is a slash command that may have changed the policy */
    Frontend terminal;    /* what replays a terminal session; FRONTEND_NONE for the usual one */
    GPtrArray *options;   /* of ReplayOption */
} ReplaySection;

extern const Schema replay_schema;
ReplaySection replay_section_read(Arena *arena, const cJSON *json);

/* An option as a command line gives it. Both are borrowed. */
typedef struct {
    const ReplayOption *option;
    const char *value; /* NULL if it takes none */
} GivenOption;

/* Of GivenOption, in order, with one for each value. `command` may be NULL. */
GPtrArray *replay_section_find_options(const ReplaySection *section, const char *const *command);
/* The front end that those stand for, or FRONTEND_NONE. */
Frontend replay_section_frontend(const ReplaySection *section, const char *const *command);
