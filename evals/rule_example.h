/* Turns a pattern from a rule into one plain thing that it covers. */
#pragma once

/* What stands where a pattern takes anything. */
#define RULE_EXAMPLE_WORD "example"

typedef struct {
    const char *group; /* the name of a group in a starter's pattern, and of its placeholder */
    char *(*make)(const char *pattern); /* NULL if we cannot be sure of an example */
} RuleExample;

/* Ends with an empty row. */
extern const RuleExample rule_examples[];
