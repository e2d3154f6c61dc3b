/* A profile's `rules`: what is in a user's policy files. */
#pragma once

#include "base/schema.h"
#include "profile/policy_section.h"

/* Where the rules are in some policy files. */
typedef struct {
    const char *files; /* a pattern for their paths, as in the sandbox */
    const char *list;  /* in JSON: the dotted path of a list of rules; * is any key */
    const char *match; /* in other text: a pattern for one whole rule */
    const char *kind;  /* a pattern whose first group tells apart kinds of rule */
    const char *label; /* the key that names a rule, if that is an object */
    gboolean alone;    /* each can both allow and refuse, as a hook can */
} RuleSource;

extern const Schema rule_source_schema;
ItemReader rule_source_read;
