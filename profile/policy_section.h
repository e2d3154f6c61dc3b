/* A profile's `policy`, `memory`, `rules`, `hooks` and `init`: the user's files that a harness
 * reads, and what is in them. */
#pragma once

#include "base/memory_tier.h"
#include "base/schema.h"
#include "profile/action_section.h"
#include "profile/launch_section.h"

typedef enum {
    POLICY_SCOPE_USER,
    POLICY_SCOPE_PROJECT,
    POLICY_SCOPE_MANAGED,
    POLICY_SCOPE_NONE,
} PolicyScope;

/* Indexed by PolicyScope; NULL for POLICY_SCOPE_NONE. */
extern const char *const policy_scope_names[];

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

/* Where the rules are in some policy files. */
typedef struct {
    const char *files; /* a pattern for their paths, as in the sandbox */
    const char *list;  /* in JSON: the dotted path of a list of rules; * is any key */
    const char *match; /* in other text: a pattern for one whole rule */
    const char *kind;  /* a pattern whose first group tells apart kinds of rule */
    const char *label; /* the key that names a rule, if that is an object */
    gboolean alone;    /* each can both allow and refuse, as a hook can */
} RuleSource;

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

/* A setting that `init` leaves out. */
typedef struct {
    const char *match; /* a pattern for its dotted path */
    const char *why;
} DropRule;

/* How `init` makes a scenario for a deny rule. */
typedef struct {
    const char *match; /* a pattern for the rule, whose named groups become examples */
    PolicyScope scope; /* whose rules it is for; POLICY_SCOPE_NONE for anyone's */
    const char *file;  /* text for a file at {{path}} */
    const cJSON *step; /* as in a scenario, with placeholders */
} StarterRule;

typedef struct {
    gboolean given;          /* the profile has this section */
    const char *folder;      /* the harness's own folder in the home */
    const char *variable;    /* the environment variable that moves that folder */
    const char *preset;      /* the one that starts as its terminal UI does */
    GPtrArray *drop;         /* of DropRule */
    GPtrArray *leave;        /* of NamedText: files to say are left, and why */
    const char *rules_at;    /* the dotted path of a list of deny rules, in a JSON file */
    const char *rules_match; /* a pattern for one deny rule, in any file */
    GPtrArray *starters;     /* of StarterRule */
} InitSection;

extern const Schema policy_glob_schema;
extern const Schema memory_glob_schema;
extern const Schema rule_source_schema;
extern const Schema hooks_schema;
extern const Schema init_schema;
ItemReader policy_glob_read;
ItemReader memory_glob_read;
ItemReader rule_source_read;
HooksSection hooks_section_read(Arena *arena, const cJSON *json);
InitSection init_section_read(Arena *arena, const cJSON *json);
