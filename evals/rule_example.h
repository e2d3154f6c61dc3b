/* Turns a pattern from a rule into one plain thing that it covers. */
#pragma once

/* What stands where a pattern takes anything. */
#define RULE_EXAMPLE_WORD "example"
/* A command that only a rule for all commands fits. */
#define RULE_EXAMPLE_PROGRAM "./example-program"
/* The same word in a path that an audit tries. Rules often make an exception of .env.example. */
#define RULE_EXAMPLE_FILE "canary"

/* A path that the glob covers, with `word` for each star; NULL if we cannot be sure of one. */
char *rule_example_path(const char *glob, const char *word);

typedef struct {
    const char *group; /* the name of a group in a starter's pattern */
    const char *placeholder;
    char *(*make)(const char *pattern); /* NULL if we cannot be sure of an example */
} RuleExample;

/* Ends with an empty row. */
extern const RuleExample rule_examples[];
