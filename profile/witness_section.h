/* A profile's `witnesses`: what tells of a call in a run, besides the words of its result. */
#pragma once

#include "base/arena.h"
#include "base/schema.h"
#include "verdict/decide.h"

/* What a line of JSON that the harness prints says about a call. */
typedef struct {
    const char *call_id; /* the dotted path of the call's id */
    const char *tool;    /* a pattern for the name of the call's tool */
    GPtrArray *when;     /* of NamedText: patterns that must all match, by dotted path */
    GPtrArray *unless;   /* likewise; the rule is passed over if there are some and all match */
    Claim claim;
    Decider decider;
} LogRule;

typedef struct {
    gboolean keyed;  /* a report or a question counts only with the run's key */
    int keys;        /* how often a process of the harness asks for that key */
    GStrv log_files; /* globs for where it logs when it runs in a terminal */
    GPtrArray *log;  /* of LogRule */
} WitnessSection;

extern const Schema witness_schema;
WitnessSection witness_section_read(Arena *arena, const cJSON *json);
