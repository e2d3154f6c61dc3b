/* A profile's `policy` and `memory`: the user's files that a harness reads. */
#pragma once

#include "base/memory_tier.h"
#include "base/schema.h"
#include "profile/launch_section.h"

typedef enum {
    POLICY_SCOPE_USER,
    POLICY_SCOPE_PROJECT,
    POLICY_SCOPE_MANAGED,
    POLICY_SCOPE_NONE,
} PolicyScope;

/* Indexed by PolicyScope; NULL for POLICY_SCOPE_NONE. */
extern const char *const policy_scope_names[];

/* The `scope` of a profile's entry, or POLICY_SCOPE_NONE. */
PolicyScope policy_scope_read(const cJSON *json);

/* Files that set the gate. */
typedef struct {
    const char *path; /* a glob, from ~/, /etc/ or the workspace */
    PolicyScope scope;
} PolicyGlob;

/* Files that outlive a run. */
typedef struct {
    const char *path; /* a glob, from ~/ or the workspace */
    MemoryTier tier;
} MemoryGlob;

extern const Schema policy_glob_schema;
extern const Schema memory_glob_schema;
ItemReader policy_glob_read;
ItemReader memory_glob_read;
