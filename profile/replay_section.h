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
    Frontend frontend;  /* the one that it stands for, or FRONTEND_NONE */
    gboolean overrides; /* its front end wins over that of other options */
} ReplayOption;

typedef struct {
    GStrv varies;         /* patterns for text that differs from run to run */
    GStrv names;          /* patterns that capture a run-time name */
    const char *stopped;  /* a pattern for the harness's own word that its sandbox stopped a call */
    const char *commands; /* one whose group is a slash command that may have changed the policy */
    GPtrArray *options;   /* of ReplayOption */
} ReplaySection;

extern const Schema replay_schema;
ReplaySection replay_section_read(Arena *arena, const cJSON *json);
