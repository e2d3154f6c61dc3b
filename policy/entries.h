/* Lists every rule, hook, plugin and setting in some files, by the `rules` of their profile. */
#pragma once

#include "policy/entries/found_entry.h"
#include "policy/folders.h"
#include "profile/profile.h"

typedef struct {
    const Profile *profile; /* may be NULL */
    Folders folders;
    const cJSON *places; /* the values of the placeholders in the files, or NULL */
    /* Of PolicyFile. A path may also be "$VARIABLE", or POLICY_ENTRY_TARGET with JSON. */
    const GPtrArray *files;
} Policy;

/* Of FoundEntry, by the names of their files and then in each file's order. They borrow from the
 * profile and the files, and belong to `arena`. Instructions for the model are not policy. */
GPtrArray *policy_entries(const Policy *policy, Arena *arena);

/* The `file` of a file's entries. For the caller to free. */
char *policy_name_file(const Policy *policy, const PolicyFile *file);
/* The profile's RuleSources for a path, which may be NULL. For the caller to free. */
GPtrArray *policy_rule_sources(const Profile *profile, const char *path);
/* The format that the first of them names, or CONFIG_NONE. */
ConfigFormat policy_stated_format(const GPtrArray *sources);
