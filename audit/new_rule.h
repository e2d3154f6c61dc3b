/* Writes rules in a harness's own syntax, from the templates of its profile. */
#pragma once

#include "harness/target.h"

typedef enum {
    NEW_RULE_ANYWHERE,
    NEW_RULE_IN_PROJECT, /* if the harness has such files */
    NEW_RULE_IN_HOME,
} NewRulePlace;

/* The path in the sandbox of the file for new rules: the first of the profile's that the target
 * has, or else its first. NULL if the profile
 * names none. It belongs to the target or to `arena`. */
const char *new_rule_choose_file(const Target *target, NewRulePlace place, Arena *arena);

/* The values of a template for commands that start with these words. */
cJSON *new_rule_command_values(const char *command, const char *decision, const char *priority);

/* A document for target_with, which belongs to `arena`. NULL if `template` is. Takes `values`. */
const cJSON *new_rule_fill(const char *template, cJSON *values, Arena *arena);
