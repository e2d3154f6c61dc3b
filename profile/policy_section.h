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

/* What a policy file is. Its name tells its format. */
typedef enum {
    POLICY_KIND_SETTINGS, /* JSON or TOML, which may hold rules and hooks too */
    POLICY_KIND_RULES,    /* rules alone */
    POLICY_KIND_HOOKS,    /* hooks alone */
    POLICY_KIND_AGENT,    /* an agent's tools and rules: Markdown with front matter, or TOML */
    POLICY_KIND_SKILL,    /* a skill or command, whose front matter may allow tools or add hooks */
    POLICY_KIND_PLUGIN,   /* a plugin's code or manifest */
    POLICY_KIND_INDEX,    /* the harness's own list of what is installed or enabled */
    POLICY_KIND_SUPPORT,  /* what another file needs, such as a plugin's script; it may be binary */
    POLICY_KIND_PACKAGE,  /* a folder of installed code, to be mounted and not copied */
} PolicyKind;

/* Indexed by PolicyKind; ends with NULL. */
extern const char *const policy_kind_names[];

/* Files that set the gate. */
typedef struct {
    const char *path; /* a glob, from ~/, /etc/ or the workspace */
    PolicyScope scope;
    PolicyKind kind;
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
