/* What a profile's `when` and `unless` ask of the user's set-up. policy/settings.h judges them. */
#pragma once

#include "base/arena.h"
#include "base/schema.h"

/* Each list is of NamedText: the name of a value, and a pattern. An empty condition holds. */
typedef struct {
    GPtrArray *when;   /* all must match */
    GPtrArray *unless; /* none may match */
} RecordCondition;

/* A sentence for the user. */
typedef struct {
    const char *say;
    RecordCondition condition;
} RecordHint;

extern const Schema condition_schema;
extern const Schema hint_schema;

/* From the record that has the two keys. */
RecordCondition condition_read(Arena *arena, const cJSON *json);
ItemReader hint_read;
