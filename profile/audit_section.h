/* A profile's `audit`: what its rules are meant to say, and how new ones are written. */
#pragma once

#include "profile/starter_section.h"
#include "scenario/choices.h"

/* The kinds of thing that a guarantee rules out. */
typedef enum {
    NEVER_READ,
    NEVER_WRITE,
    NEVER_RUN,
    NEVER_REACH,
    NEVER_COUNT,
} Never;

/* Indexed by Never; ends with NULL. */
extern const char *const never_names[];

typedef struct {
    GPtrArray *meanings; /* of StarterRule; they come before `init.starters` */
    /* All that follows may be NULL. */
    const char *alternatives; /* a pattern for quoted words in a rule, of which any one will do */
    /* Its words for the three decisions. */
    const char *deny;
    const char *ask;
    const char *allow;
    const char *rules[NEVER_COUNT]; /* by Never: a JSON document with one rule, with placeholders */
    const char *exact_allow;        /* the same, for a command with no more arguments */
    const char *allows[ACTION_CALL]; /* by Action: the same, to allow a file, a host or a tool */
    const char *ask_by_default;      /* the same, with a rule that all later ones outrank */
    GStrv files;                     /* where new rules go, the best first; never NULL */
    const char *sandbox;             /* a sentence on how its own sandbox is turned on */
} AuditSection;

extern const Schema audit_schema;
AuditSection audit_section_read(Arena *arena, const cJSON *json);
