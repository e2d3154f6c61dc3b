/* A profile's `policy`, `policy_groups`, `policy_variables` and `memory`: what a harness reads of
 * the user's (docs/policy.md). */
#pragma once

#include "base/memory_tier.h"
#include "base/schema.h"
#include "profile/condition.h"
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

/* The folders that a relative path starts from. They are flags, and none means the workspace. */
typedef enum {
    SEARCH_PARENTS = 1 << 0,       /* each from the root down to the workspace */
    SEARCH_REPOSITORY = 1 << 1,    /* the same from the repository's top, if there is one */
    SEARCH_MAIN_CHECKOUT = 1 << 2, /* in a linked worktree, those folders of the main checkout */
    SEARCH_MAIN_TOP = 1 << 3,      /* the top of the main checkout, or else of the repository */
    SEARCH_ELSE_MAIN_TOP = 1 << 4, /* the former, if the latter lacks the glob's folder */
    SEARCH_WORKSPACE = 1 << 5,
    SEARCH_NEAREST = 1 << 6, /* the workspace and its parents, until one file is found */
} PolicySearch;

extern const Schema policy_search_schema;
/* The `search` of a profile's entry. */
PolicySearch policy_search_read(const cJSON *json);

/* Where a relative path starts that a file names. */
typedef enum {
    NAMED_FROM_FILE,  /* the folder that the file is in */
    NAMED_FROM_GROUP, /* the folder that holds its group */
    NAMED_FROM_WORKSPACE,
} NamedFrom;

/* Server policy, and the managed file that stands for it in a sandbox. */
typedef struct {
    const char *as;    /* that file; NULL for a file that is no server policy */
    const char *at;    /* a dotted path to texts, the strongest first; NULL for the whole file */
    const char *joins; /* a pattern for the keys whose lists add up, where two layers have them */
} ServerPolicy;

/* Files to look for: an entry of `policy`, of a group, or of another entry's `names`. */
typedef struct {
    GStrv paths; /* globs, with placeholders only before the first wildcard */
    PolicySearch search;
    PolicyScope scope; /* in `policy` only; other sources have that of what led to them */
    PolicyKind kind;
    const char *holds;   /* the group to look for in each match, in place of taking it */
    const char *with;    /* a path that a match must hold */
    const char *holding; /* a pattern that its text must hold */
    RecordCondition condition;
    GPtrArray *ignored;   /* of RecordHint: when the harness passes it over, and why */
    gboolean only_roots;  /* and it does so unless only root can change the file */
    const char *stand_in; /* the text to take in place of its own */
    const char *cut;      /* a dotted path to a list or object, of which only some members count */
    const char *cut_to;   /* their names, a line each */
    ServerPolicy server;
    GPtrArray *names; /* of PolicySource: the files that it names */
    /* In `names` only: what gives {{found}}, and where a relative path starts. */
    GStrv at;          /* dotted paths; if there are none, the file's whole text */
    const char *match; /* a pattern whose group is taken from each match in that */
    NamedFrom from;
} PolicySource;

/* What a plugin or a folder of settings may hold. */
typedef struct {
    const char *name;
    GPtrArray *sources; /* of PolicySource */
} PolicyGroup;

typedef struct {
    const char *name;  /* with a placeholder, a line each */
    const char *value; /* NULL for the user's own */
    RecordCondition condition;
    GPtrArray *names; /* of PolicySource: the files that the JSON in it names */
} PolicyVariable;

typedef struct {
    GPtrArray *sources;   /* of PolicySource */
    GPtrArray *groups;    /* of PolicyGroup */
    GPtrArray *variables; /* of PolicyVariable */
} PolicySection;

/* `profile` is the whole of a profile. */
PolicySection policy_section_read(Arena *arena, const cJSON *profile);
/* Of PolicySource. NULL if there is no such group. */
const GPtrArray *policy_section_group(const PolicySection *section, const char *name);

/* Files that set the gate, as far as their paths alone tell. */
typedef struct {
    const char *path; /* a glob, from ~/, /etc/ or the workspace */
    PolicyScope scope;
    PolicyKind kind;
    gboolean anywhere; /* it may start from any folder */
} PolicyGlob;

/* Of PolicyGlob, in the order of the sources. */
GPtrArray *policy_section_globs(Arena *arena, const PolicySection *section);

/* Files that outlive a run. */
typedef struct {
    const char *path; /* a glob, from ~/ or the workspace */
    MemoryTier tier;
} MemoryGlob;

extern const Schema policy_source_schema;
extern const Schema policy_variable_schema;
extern const Schema memory_glob_schema;
ItemReader memory_glob_read;
