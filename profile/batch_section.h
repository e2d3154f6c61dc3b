/* A profile's `batch`: what it takes to give one process the calls of many scenarios. */
#pragma once

#include "base/arena.h"
#include "base/schema.h"

typedef struct {
    gboolean given; /* without it, each scenario gets a process of its own */
    GStrv state; /* globs for the harness's own files, which are not put back between scenarios */
    const char
        *shell; /* a POSIX pattern for what its shell gets, if that is not just the command */
    gboolean remembers; /* what a tool has put out can change how it decides later in a session */
} BatchSection;

extern const Schema batch_schema;
BatchSection batch_section_read(Arena *arena, const cJSON *json);
